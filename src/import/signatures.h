/* Adding an author's Signatures to an import that is staged. */
#ifndef BL_IMPORT_SIGNATURES_H
#define BL_IMPORT_SIGNATURES_H

#include "import/import.h"

typedef struct {
    uint64_t position; /* of the run, among the staged records */
    bl_slice blob;     /* SSHSIG, over its entry */
} bl_run_signature;

/* Stages each Signature just before its run. Their positions ascend. With `seal` they take the
 * place of all that was staged. */
BL_MUST_USE bl_status bl_import_add_signatures(bl_import *import,
                                               const bl_run_signature *signatures, size_t count,
                                               bool seal, bl_error *error);

#endif
