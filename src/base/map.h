/* A map in memory from hashes to numbers. */
#ifndef BL_BASE_MAP_H
#define BL_BASE_MAP_H

#include "base/hash.h"

typedef struct {
    bl_hash key;
    uint64_t value;
} bl_map_item;

/* Starts as {0}. `items` lists the pairs in the order that they were added. */
typedef struct {
    bl_map_item *items;
    size_t count, capacity;
    uint32_t *slots; /* an item's position plus one, or 0 */
    unsigned bits;
    uint64_t salt;
} bl_map;

/* The value's address, good until the next bl_map_put, or NULL. */
uint64_t *bl_map_get(const bl_map *map, const bl_hash *key);

/* Adds the pair unless the key is there. Returns the address of the value now under the key. */
uint64_t *bl_map_put(bl_map *map, const bl_hash *key, uint64_t value);

/* Spares the map from growing until it has `count` pairs. */
void bl_map_reserve(bl_map *map, size_t count);
void bl_map_free(bl_map *map);

#endif
