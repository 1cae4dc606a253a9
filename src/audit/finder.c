#include "audit/finder.h"

#include <sodium.h>

typedef struct bl_finder_slot {
    uint32_t tag; /* 0 in a free slot */
    uint32_t index;
} slot;

/* The salt keeps a submitter from choosing digests that crowd together. */
static uint32_t tag_of(const bl_finder *finder, const bl_hash *key) {
    uint64_t word = 0;
    memcpy(&word, key, sizeof word);
    uint32_t tag = (uint32_t)(word * finder->salt >> 32);
    return tag ? tag : 1;
}

static slot *slot_at(const bl_finder *finder, uint32_t tag, size_t step) {
    size_t at = (size_t)((uint64_t)tag * finder->capacity >> 32) + step;
    return &finder->slots[at < finder->capacity ? at : at - finder->capacity];
}

static void place(bl_finder *finder, slot pair) {
    size_t step = 0;
    while (slot_at(finder, pair.tag, step)->tag)
        step++;
    *slot_at(finder, pair.tag, step) = pair;
}

void bl_finder_reserve(bl_finder *finder, size_t count) {
    size_t needed = count + count / 4 + 1;
    if (needed <= finder->capacity)
        return;
    bl_finder old = *finder;
    if (!old.slots)
        randombytes_buf(&finder->salt, sizeof finder->salt);
    finder->salt |= 1;
    finder->capacity = BL_MAX(needed, old.capacity + old.capacity / 2);
    finder->slots = bl_alloc(finder->capacity, sizeof(slot));
    for (size_t i = 0; old.slots && i < old.capacity; i++)
        if (old.slots[i].tag)
            place(finder, old.slots[i]);
    free(old.slots);
}

void bl_finder_add(bl_finder *finder, const bl_hash *key, uint32_t index) {
    bl_finder_reserve(finder, ++finder->count);
    place(finder, (slot){tag_of(finder, key), index});
}

uint32_t *bl_finder_next(const bl_finder *finder, const bl_hash *key, size_t *step) {
    uint32_t tag = tag_of(finder, key);
    while (finder->slots) {
        slot *next = slot_at(finder, tag, (*step)++);
        if (next->tag == 0)
            break;
        if (next->tag == tag)
            return &next->index;
    }
    return NULL;
}

void bl_finder_free(bl_finder *finder) {
    free(finder->slots);
    *finder = (bl_finder){0};
}
