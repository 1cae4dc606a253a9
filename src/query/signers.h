/* Who signed a run before it was logged. */
#ifndef BL_QUERY_SIGNERS_H
#define BL_QUERY_SIGNERS_H

#include "log/snapshot.h"
#include "record/signature.h"

/* Adds the first BL_SIGNATURES_SEARCHED Signatures in `range` that may name `leaf`, ascending. */
BL_MUST_USE bl_status bl_signature_indexes(bl_snapshot *snapshot, const bl_hash *leaf,
                                           bl_range range, bl_numbers *indexes, bl_error *error);

typedef struct {
    bl_ssh_key key;
    bl_logged signature;
} bl_run_signer;

typedef struct {
    bl_run_signer items[BL_SIGNATURES_MAX];
    size_t count;
} bl_run_signers;

/* The first Signature of each key that counts for an entry, oldest first. A relabel has none, nor
 * has a record that is not a run. A writer's snapshot will do. */
BL_MUST_USE bl_status bl_signers_find(bl_snapshot *snapshot, bl_arena *arena,
                                      const bl_logged *entry, bl_run_signers *signers,
                                      bl_error *error);

/* A cosigned head that covers a Signature and not yet its run. */
typedef struct {
    bl_checkpoint checkpoint; /* its note is empty if there is none */
    uint64_t witnessed;       /* the time that the quorum proves, or 0 */
} bl_earlier_head;

/* The earliest with the quorum of `trust`. Failing that, or with `trust` NULL, the earliest with
 * the most cosignatures, and then `witnessed` is 0. */
BL_MUST_USE bl_status bl_earlier_head_find(bl_snapshot *snapshot, bl_arena *arena,
                                           uint64_t signature, uint64_t run, const bl_trust *trust,
                                           bl_earlier_head *earlier, bl_error *error);

/* An entry's signers as [{fingerprint, name, index, witnessed}]. A log knows no names, so each is
 * null; `witnessed` is a time that the witnesses of `trust` prove, or null. */
BL_MUST_USE bl_status bl_signers_json(bl_snapshot *snapshot, bl_arena *arena,
                                      const bl_logged *entry, const bl_trust *trust, cJSON **list,
                                      bl_error *error);

#endif
