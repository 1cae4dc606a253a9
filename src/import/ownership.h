/* A token that is not a maintainer's may correct the runs that it submitted, and no others. */
#ifndef BL_IMPORT_OWNERSHIP_H
#define BL_IMPORT_OWNERSHIP_H

#include "import/import.h"

/* Whether the token of `options` submitted the entry at `index`. */
BL_MUST_USE bl_status bl_token_submitted(bl_txn *txn, const bl_import_options *options,
                                         uint64_t index, bool *submitted, bl_error *error);

#endif
