/* The indexes: segments on one tape, end to end, and on another the place where each ends. */
#ifndef BL_STORE_INDEX_H
#define BL_STORE_INDEX_H

#include "store/posting.h"
#include "store/tape.h"

typedef struct {
    uint64_t stored, size; /* entries in segments, and in all */
    bl_pending pending[BL_TABLE_COUNT];
    bl_numbers places;
} bl_index;

/* Files the next entry. */
BL_MUST_USE bl_status bl_index_add(bl_txn *txn, const bl_derived *derived, bl_error *error);
BL_MUST_USE bl_status bl_index_flush(bl_txn *txn, bl_error *error);
void bl_index_free(bl_index *index);

/* Replaces `postings` with those of stored segments [from, to). */
BL_MUST_USE bl_status bl_index_read(bl_txn *txn, uint64_t from, uint64_t to, bl_numbers *postings,
                                    bl_error *error);

/* A search for the entries in `range` that are filed in `table` under a key whose first `bits`
 * bits are those of `key`. With BL_KEY_BITS or more they come in ascending order; with fewer, a
 * writer's own appends are left out. `visit` may not use the indexes, and ends the search by
 * setting `done`. */
typedef struct bl_key_search {
    bl_txn *txn;
    bl_table table;
    const bl_hash *key;
    unsigned bits;
    bl_range range;
    bl_status (*visit)(struct bl_key_search *search, uint64_t index, bl_error *error);
    void *context;
    bool done;
} bl_key_search;

BL_MUST_USE bl_status bl_index_search(bl_key_search *search, bl_error *error);

#endif
