/* All of reading input. */
#ifndef BL_INPUT_INPUT_H
#define BL_INPUT_INPUT_H

#include "input/reader.h"

#define BL_DOCUMENT_END NULL

#endif
