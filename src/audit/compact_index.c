#include "audit/compact_index.h"

#include <sodium.h>

typedef struct bl_compact_index_slot {
    uint32_t tag; /* 0 in a free slot */
    uint32_t index;
} slot;

/* The salt keeps a submitter from choosing digests that crowd together. */
static uint32_t tag_of(const bl_compact_index *compact_index, const bl_hash *key) {
    uint64_t word = 0;
    memcpy(&word, key, sizeof word);
    uint32_t tag = (uint32_t)(word * compact_index->salt >> 32);
    return tag ? tag : 1;
}

static slot *slot_at(const bl_compact_index *compact_index, uint32_t tag, size_t step) {
    size_t at = (size_t)((uint64_t)tag * compact_index->capacity >> 32) + step;
    return &compact_index->slots[at < compact_index->capacity ? at : at - compact_index->capacity];
}

static void place(bl_compact_index *compact_index, slot pair) {
    size_t step = 0;
    while (slot_at(compact_index, pair.tag, step)->tag)
        step++;
    *slot_at(compact_index, pair.tag, step) = pair;
}

void bl_compact_index_reserve(bl_compact_index *compact_index, size_t count) {
    size_t needed = count + count / 4 + 1;
    if (needed <= compact_index->capacity)
        return;
    bl_compact_index old = *compact_index;
    if (!old.slots)
        randombytes_buf(&compact_index->salt, sizeof compact_index->salt);
    compact_index->salt |= 1;
    compact_index->capacity = BL_MAX(needed, old.capacity + old.capacity / 2);
    compact_index->slots = bl_alloc(compact_index->capacity, sizeof(slot));
    for (size_t i = 0; old.slots && i < old.capacity; i++)
        if (old.slots[i].tag)
            place(compact_index, old.slots[i]);
    free(old.slots);
}

void bl_compact_index_add(bl_compact_index *compact_index, const bl_hash *key, uint32_t index) {
    bl_compact_index_reserve(compact_index, ++compact_index->count);
    place(compact_index, (slot){.tag = tag_of(compact_index, key), .index = index});
}

void bl_compact_index_prefetch(const bl_compact_index *compact_index, const bl_hash *key) {
    if (compact_index->slots)
        __builtin_prefetch(slot_at(compact_index, tag_of(compact_index, key), 0));
}

uint32_t *bl_compact_index_next(const bl_compact_index *compact_index, const bl_hash *key,
                                size_t *step) {
    uint32_t tag = tag_of(compact_index, key);
    while (compact_index->slots) {
        slot *next = slot_at(compact_index, tag, (*step)++);
        if (next->tag == 0)
            break;
        if (next->tag == tag)
            return &next->index;
    }
    return NULL;
}

void bl_compact_index_free(bl_compact_index *compact_index) {
    free(compact_index->slots);
    *compact_index = (bl_compact_index){0};
}
