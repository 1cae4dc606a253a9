/* The two pages that start an LMDB 0.9 file. For the store's own files. */
#ifndef BL_STORE_FIRST_PAGES_H
#define BL_STORE_FIRST_PAGES_H

#include "base/error.h"

/* Makes `path` an empty database, durably, unless it holds more than an interrupted creation
 * leaves. Hold the lock on its folder. */
BL_MUST_USE bl_status bl_first_pages_write(const char *path, bl_error *error);

#endif
