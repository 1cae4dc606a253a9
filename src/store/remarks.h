/* Finding the Attestations and Corrections of a run, and its state, without reading an entry. */
#ifndef BL_STORE_REMARKS_H
#define BL_STORE_REMARKS_H

#include "base/map.h"
#include "store/store.h"

typedef struct {
    const bl_hash *digest;
    bl_role role;     /* in which the remarks name it: subject or replacement */
    bl_kind kind;     /* BL_KIND_UNKNOWN for both */
    const char *type; /* of an Attestation, or NULL for any */
    bl_range range;
} bl_remark_query;

/* Adds the indexes of the remarks that match, ascending. */
BL_MUST_USE bl_status bl_store_remarks(bl_txn *txn, const bl_remark_query *query,
                                       bl_numbers *indexes, bl_error *error);

/* The state that the Corrections in `range` give a run. `deciding` may be NULL; it becomes the
 * first Correction that gives that state, or UINT64_MAX for an active run. */
BL_MUST_USE bl_status bl_store_state(bl_txn *txn, const bl_hash *digest, bl_range range,
                                     bl_state *state, uint64_t *deciding, bl_error *error);

/* The same for each key of `states`, whose value becomes the bl_state. */
BL_MUST_USE bl_status bl_store_states(bl_txn *txn, bl_range range, bl_map *states, bl_error *error);

#endif
