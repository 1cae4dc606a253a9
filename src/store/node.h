/* The stored tree: every fourth level, each on a tape. The levels between are hashed when read. */
#ifndef BL_STORE_NODE_H
#define BL_STORE_NODE_H

#include "store/store.h"

#define BL_LEVEL_STEP 4
#define BL_LEVEL_WIDTH (1 << BL_LEVEL_STEP) /* the stored nodes below one of the next level */

/* Appends the next leaf, and each node that it completes. */
BL_MUST_USE bl_status bl_nodes_add(bl_txn *txn, const bl_hash *leaf, bl_error *error);

#endif
