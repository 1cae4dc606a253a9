/* Copying a site's earlier checkpoints into a store. */
#ifndef BL_MIRROR_COPY_CHECKPOINTS_H
#define BL_MIRROR_COPY_CHECKPOINTS_H

#include "mirror/copy_entries.h"

/* What a site says of its latest head without signing it. */
typedef struct {
    uint64_t time;              /* no later than now; 0 if it gives none */
    const char *permalink_base; /* or NULL */
} bl_head_metadata;

/* Stores the heads that the site lists between the store's latest and the remote's. The entries
 * must be there. */
BL_MUST_USE bl_status bl_copy_checkpoints(bl_remote *remote, bl_copy_txn *copy_txn, bl_sync *sync,
                                          bl_arena *arena, bl_head_metadata *metadata,
                                          bl_error *error);

#endif
