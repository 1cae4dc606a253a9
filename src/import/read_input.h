/* Staging a whole input. */
#ifndef BL_IMPORT_READ_INPUT_H
#define BL_IMPORT_READ_INPUT_H

#include "import/import.h"

/* Stage all of a source, or one manifest that the caller built. What is wrong with the input goes
 * to the result's problems; only trouble, such as a failed read, is an error. */
BL_MUST_USE bl_status bl_import_read(bl_import *import, const bl_source *source, bl_error *error);

#endif
