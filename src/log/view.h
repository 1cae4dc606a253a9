/* One snapshot of a log, cut off at a signed size. Every reader goes through one. */
#ifndef BL_LOG_VIEW_H
#define BL_LOG_VIEW_H

#include "log/history.h"
#include "log/log.h"
#include "record/remark.h"
#include "tlog/tile.h"

#define BL_LATEST UINT64_MAX

/* For one thread at a time. */
typedef struct {
    bl_txn *txn;
    bl_settings settings;
    uint64_t size; /* entries at and past this index are not seen */
    /* The first head that covers `size`. Proofs lead to its root. Only a view of the past can be
     * smaller than its head. */
    bl_head head;
    bl_arena arena; /* holds the settings and the head */
} bl_view;

/* The log as it was at size `at`, or BL_LATEST. BL_NO "not-found" past the signed size. */
BL_MUST_USE bl_status bl_view_open(bl_log *log, uint64_t at, bl_view *view, bl_error *error);
BL_MUST_USE bl_status bl_view_open_store(bl_store *store, uint64_t at, bl_view *view,
                                         bl_error *error);
void bl_view_close(bl_view *view);

/* A writer's view of all that its transaction holds, signed or not, with no settings or head. It
 * needs no closing. */
bl_view bl_view_of(bl_txn *txn);

static inline bl_range bl_view_range(const bl_view *view) {
    return (bl_range){0, view->size};
}

/* Checks the view's head under `trust`, or if that is NULL under the log's own keys, and that its
 * root is the stored tree's. */
BL_MUST_USE bl_status bl_view_trust(bl_view *view, const bl_trust *trust, bl_assurance *assurance,
                                    bl_error *error);

/* The entry at `index`, checked against its stored leaf hash. BL_NO "not-found" past the view. */
BL_MUST_USE bl_status bl_view_record(bl_view *view, bl_arena *arena, uint64_t index,
                                     bl_record *record, bl_error *error);

BL_MUST_USE bl_status bl_view_resolve(bl_view *view, const bl_hash *digest, bl_target *target,
                                      bl_error *error);

/* A record and where it stands. */
typedef struct bl_logged {
    struct bl_logged *next;
    uint64_t index;
    bl_record record;
} bl_logged;

/* The record that `record` names in `role`, or NULL if the view has none of the right kind. */
BL_MUST_USE bl_status bl_view_follow(bl_view *view, bl_arena *arena, const bl_record *record,
                                     bl_role role, const bl_logged **target, bl_error *error);

/* The Attestations and Corrections that name `digest` in `role`, subject or replacement, oldest
 * first. `kind` narrows them to one of the two, or is BL_KIND_UNKNOWN. */
BL_MUST_USE bl_status bl_view_remarks(bl_view *view, bl_arena *arena, const bl_hash *digest,
                                      bl_role role, bl_kind kind, const bl_logged **remarks,
                                      bl_error *error);

BL_MUST_USE bl_status bl_view_state(bl_view *view, const bl_hash *digest, bl_state *state,
                                    bl_error *error);

/* The proof of an entry under the view's head. */
BL_MUST_USE bl_status bl_view_prove(bl_view *view, uint64_t index, bl_proof *proof,
                                    bl_error *error);

/* Checks that the view's head, or all that a writer's view holds, extends `earlier`. BL_NO
 * "rollback" or "fork". */
BL_MUST_USE bl_status bl_view_extends(bl_view *view, const bl_tree *earlier, bl_error *error);

/* Adds a tile's or a bundle's bytes. BL_NO "not-found" if it reaches past the view. */
BL_MUST_USE bl_status bl_view_tile(bl_view *view, const bl_tile *tile, bl_buf *out,
                                   bl_error *error);

#endif
