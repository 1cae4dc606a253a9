/* From hashes to entry indexes in about ten bytes a pair, so that an audit can hold every entry of
 * a large log. It keeps only 32 bits of a key, so the caller confirms each candidate. */
#ifndef BL_AUDIT_FINDER_H
#define BL_AUDIT_FINDER_H

#include "base/hash.h"

#define BL_FINDER_MAX ((uint64_t)1 << 31) /* pairs; indexes stay below it too */

/* Starts as {0}. */
typedef struct {
    struct bl_finder_slot *slots;
    size_t count, capacity;
    uint64_t salt;
} bl_finder;

/* Makes room for `count` pairs in all, which spares growing by steps. */
void bl_finder_reserve(bl_finder *finder, size_t count);
void bl_finder_add(bl_finder *finder, const bl_hash *key, uint32_t index);

/* The next index that may be filed under `key`, or NULL. `*step` starts as 0. The index may be
 * replaced through the pointer, which is good until the next addition. */
uint32_t *bl_finder_next(const bl_finder *finder, const bl_hash *key, size_t *step);
void bl_finder_free(bl_finder *finder);

#endif
