#include "base/key_map.h"

#include <sodium.h>

void bl_key_map_reserve(bl_key_map *map, size_t count) {
    if (4 * count <= 3 * map->size)
        return;
    bl_key_map larger = {.count = map->count, .size = 16, .shift = 60, .salt = map->salt};
    for (; 4 * count > 3 * larger.size; larger.size *= 2)
        larger.shift--;
    if (!larger.salt)
        randombytes_buf(&larger.salt, sizeof larger.salt);
    larger.salt |= 1;
    larger.slots = bl_alloc(larger.size, sizeof *larger.slots);
    for (size_t i = 0; i < map->size; i++)
        if (map->slots[i].key)
            *bl_key_slot_of(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
}

void bl_key_map_free(bl_key_map *map) {
    free(map->slots);
    *map = (bl_key_map){0};
}
