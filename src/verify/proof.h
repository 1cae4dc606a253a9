/* Proofs as files. bl_verify reads them. */
#ifndef BL_VERIFY_PROOF_H
#define BL_VERIFY_PROOF_H

#include "verify/check.h"

#define BL_INCLUSION_FORMAT "c2sp.org/tlog-proof@v1"
#define BL_CONSISTENCY_FORMAT "benchlog-consistency/v1"

/* A .tlog-proof, with the entry as its extra data. */
void bl_inclusion_write(bl_buf *out, bl_slice entry, uint64_t index, const bl_proof *proof,
                        bl_slice checkpoint);

/* That `checkpoint` extends `older`. `older_checkpoint` is the note that signs exactly that tree,
 * or is empty if the log never signed it. */
void bl_consistency_write(bl_buf *out, const bl_tree *older, bl_slice older_checkpoint,
                          const bl_proof *proof, bl_slice checkpoint);

BL_MUST_USE bl_status bl_check_inclusion(bl_check *check, bl_error *error);
BL_MUST_USE bl_status bl_check_consistency(bl_check *check, bl_error *error);

#endif
