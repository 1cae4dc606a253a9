/* Evidence of a fork or a rollback, for a third party. bl_verify explains it. */
#ifndef BL_VERIFY_EVIDENCE_H
#define BL_VERIFY_EVIDENCE_H

#include "verify/check.h"

#define BL_EVIDENCE_FORMAT "benchlog-evidence/v1"

/* A JSON file with two heads of one log: `known`, seen first, and `offered`, which does not extend
 * it. Heads of different sizes prove a fork only with hashes of the larger tree, so pass a reader
 * of those, or NULL. If it fails or is of another tree, the two heads are written alone. */
void bl_evidence_write(bl_buf *out, const bl_checkpoint *known, const bl_checkpoint *offered,
                       const bl_hash_reader *larger);

BL_MUST_USE bl_status bl_check_evidence(bl_check *check, bl_error *error);

#endif
