/* Another process ID, for a program whose own is taken by one in another container. */
#ifndef BENCHLOG_COMMON_NEW_PID_H
#define BENCHLOG_COMMON_NEW_PID_H

#include <stdbool.h>

/* Returns true in a child, which carries on. The parent passes signals to it and ends as it does.
 * The process must have no other thread. */
bool cli_take_new_pid(void);

#endif
