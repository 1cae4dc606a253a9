/* From hashes to entry indexes in about ten bytes a pair, so that an audit can hold every entry of
 * a large log. It keeps only 32 bits of a key, so the caller confirms each candidate. */
#ifndef BL_AUDIT_COMPACT_INDEX_H
#define BL_AUDIT_COMPACT_INDEX_H

#include "base/hash.h"

#define BL_COMPACT_INDEX_MAX ((uint64_t)1 << 31) /* pairs; indexes stay below it too */

/* Starts as {0}. */
typedef struct {
    struct bl_compact_index_slot *slots;
    size_t count, capacity;
    uint64_t salt;
} bl_compact_index;

/* Makes room for `count` pairs in all, which spares growing by steps. */
void bl_compact_index_reserve(bl_compact_index *compact_index, size_t count);
void bl_compact_index_add(bl_compact_index *compact_index, const bl_hash *key, uint32_t index);

/* Starts to load the memory that a search for `key` will read. */
void bl_compact_index_prefetch(const bl_compact_index *compact_index, const bl_hash *key);

/* The next index that may be filed under `key`, or NULL. `*step` starts as 0. The index may be
 * replaced through the pointer, which is good until the next addition. */
uint32_t *bl_compact_index_next(const bl_compact_index *compact_index, const bl_hash *key,
                                size_t *step);
void bl_compact_index_free(bl_compact_index *compact_index);

#endif
