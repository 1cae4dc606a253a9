/* What a user should hear of although nothing failed: a warning, or why a command waits. */
#ifndef BL_BASE_NOTICE_H
#define BL_BASE_NOTICE_H

#include "base/error.h"

/* Passes one line to the function given below. Without one, as in the library, it is dropped. */
void bl_notice(const char *format, ...) BL_PRINTF(1);

/* For a program, before it starts threads. Any thread may call `print`. */
void bl_on_notice(void (*print)(const char *line));

#endif
