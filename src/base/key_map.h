/* A map in memory between 64-bit numbers, for loops in which a bl_map is too large and too slow. */
#ifndef BL_BASE_KEY_MAP_H
#define BL_BASE_KEY_MAP_H

#include "base/memory.h"

typedef struct {
    uint64_t key, value; /* the key 0 marks a free slot, and is never in a map */
} bl_key_slot;

/* Starts as {0}. */
typedef struct {
    bl_key_slot *slots;
    size_t count, size; /* of keys, and of slots */
    unsigned shift;
    uint64_t salt; /* so that a submitter cannot aim keys at one slot */
} bl_key_map;

/* Makes room for `count` keys in all. */
void bl_key_map_reserve(bl_key_map *map, size_t count);
void bl_key_map_free(bl_key_map *map);

/* The slot that holds `key`, or the free one where it belongs. */
static inline bl_key_slot *bl_key_slot_of(const bl_key_map *map, uint64_t key) {
    size_t at = key * map->salt >> map->shift;
    while (map->slots[at].key && map->slots[at].key != key)
        at = (at + 1) & (map->size - 1);
    return &map->slots[at];
}

/* The value's address, good until the next bl_key_put, or NULL. */
static inline uint64_t *bl_key_get(const bl_key_map *map, uint64_t key) {
    bl_key_slot *slot = map->count > 0 ? bl_key_slot_of(map, key) : NULL;
    return slot && slot->key ? &slot->value : NULL;
}

/* Adds the pair unless the key is there or is 0. Returns the address of the value now under it. */
static inline uint64_t *bl_key_put(bl_key_map *map, uint64_t key, uint64_t value) {
    if (4 * map->count >= 3 * map->size)
        bl_key_map_reserve(map, map->count + 1);
    bl_key_slot *slot = bl_key_slot_of(map, key);
    if (!slot->key) {
        *slot = (bl_key_slot){.key = key, .value = value};
        map->count += key != 0;
    }
    return &slot->value;
}

#endif
