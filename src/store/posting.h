/* Postings, and the segments that hold them. Pure.
 *
 * A posting files one entry under one key, in 64 bits: the first 41 bits of the key, 3 for the
 * index that it belongs to, and the entry's place in its window of 2^20 entries.
 *
 * A segment is the sorted postings of a range of entries. The ranges follow from the log's size
 * alone: each full window, and then the rest cut at the last multiples of 2^16, 2^12 and 2^8. So
 * a small append rewrites a small segment, and an auditor can rebuild every byte. */
#ifndef BL_STORE_POSTING_H
#define BL_STORE_POSTING_H

#include "store/store.h"

#define BL_KEY_BITS 41
#define BL_WINDOW_BITS 20
#define BL_WINDOW ((uint64_t)1 << BL_WINDOW_BITS)
#define BL_TABLE_COUNT 8

/* The posting of `key` for the first entry of a window. */
uint64_t bl_posting_key(bl_table table, const bl_hash *key);

static inline uint64_t bl_posting_place(uint64_t posting) {
    return posting % BL_WINDOW;
}

static inline bl_table bl_posting_table(uint64_t posting) {
    return (bl_table)(posting / BL_WINDOW % BL_TABLE_COUNT);
}

/* Postings of one key must be in the order of their entries already. */
void bl_postings_sort(bl_numbers *postings);

/* Replaces `chosen` with those of one window's `postings` that belong to `segment`. */
void bl_postings_select(const bl_numbers *postings, bl_range segment, bl_numbers *chosen);

/* The entries of segment `number` in a log of `size`. Empty past the last one. */
bl_range bl_segment_range(uint64_t size, uint64_t number);

/* The postings of one index that are not in a segment yet. Starts as {0}. They are chained into a
 * hash table only once somebody looks. */
typedef struct {
    bl_numbers postings;
    BL_VECTOR(uint32_t) older; /* for each chained one, the next in its chain, plus one */
    uint32_t *newest;          /* for each chain */
    unsigned bits;
    uint64_t salt;
} bl_pending;

/* Replaces `places` with those of the postings of `key`, newest first. */
void bl_pending_find(bl_pending *pending, uint64_t key, bl_numbers *places);
void bl_pending_free(bl_pending *pending);

#endif
