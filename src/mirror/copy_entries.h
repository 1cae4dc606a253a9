/* Copies entries from a site into a store, checking each before it is appended. For mirror/mirror.c
 * alone. */
#ifndef BL_MIRROR_COPY_ENTRIES_H
#define BL_MIRROR_COPY_ENTRIES_H

#include "mirror/mirror.h"

/* A write transaction that is committed now and then, so that a kill loses little. */
typedef struct {
    bl_store *store;
    bl_txn *txn;
    uint64_t weight; /* bytes since the last commit */
} bl_copy_txn;

/* Counts `bytes` more, and commits once there are enough. */
BL_MUST_USE bl_status bl_copy_txn_grow(bl_copy_txn *copy_txn, uint64_t bytes, bl_error *error);

/* Appends the entries that the store lacks of the remote's head. If the site fails or lies, those
 * before that point are committed, for the next run to start from. */
BL_MUST_USE bl_status bl_copy_entries(bl_remote *remote, bl_copy_txn *copy_txn, const bl_sync *sync,
                                      bl_error *error);

#endif
