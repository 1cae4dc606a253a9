/* The second step of an import: appending what was staged. */
#ifndef BL_IMPORT_COMMIT_H
#define BL_IMPORT_COMMIT_H

#include "import/import.h"

/* Appends imports of one log under one commit and, with a signer, one signature. Each import is
 * whole or absent by itself: BL_OK says that the log did its part, and bl_import_status how an
 * import fared. `dry_run` does everything but the commit. */
BL_MUST_USE bl_status bl_import_commit(bl_import *const *imports, size_t count, bl_signer *signer,
                                       bool dry_run, bl_outcome *outcome, bl_error *error);

#endif
