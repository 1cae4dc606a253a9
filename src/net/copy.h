/* Copies entries from a site into a store, checking each before it is appended. For net/mirror.c
 * alone. */
#ifndef BL_NET_COPY_H
#define BL_NET_COPY_H

#include "net/mirror.h"

/* A write transaction that is committed now and then, so that a kill loses little. */
typedef struct {
    bl_store *store;
    bl_txn *txn;
    uint64_t weight; /* bytes since the last commit */
} bl_draft;

/* Counts `bytes` more, and commits once there are enough. */
BL_MUST_USE bl_status bl_draft_grow(bl_draft *draft, uint64_t bytes, bl_error *error);

/* Appends the entries that the store lacks of the remote's head. If the site fails or lies, those
 * before that point are committed, for the next run to start from. */
BL_MUST_USE bl_status bl_copy_entries(bl_remote *remote, bl_draft *draft, const bl_sync *sync,
                                      bl_error *error);

/* What a site says of its latest head without signing it. */
typedef struct {
    uint64_t time;              /* no later than now; 0 if it gives none */
    const char *permalink_base; /* or NULL */
} bl_hearsay;

/* Stores the heads that the site lists between the store's latest and the remote's. The entries
 * must be there. */
BL_MUST_USE bl_status bl_copy_heads(bl_remote *remote, bl_draft *draft, bl_sync *sync,
                                    bl_arena *arena, bl_hearsay *hearsay, bl_error *error);

#endif
