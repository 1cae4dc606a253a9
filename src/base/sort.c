#include "base/sort.h"

#include "base/memory.h"

#include <string.h>

#define FEW 256 /* for which qsort is quicker */

typedef struct {
    uint32_t key, place;
} tag;

uint32_t bl_sort_key(double number) {
    uint64_t bits = 0;
    if (number != 0) /* of either sign */
        memcpy(&bits, &number, sizeof bits);
    return (uint32_t)((number < 0 ? ~bits : bits | (uint64_t)1 << 63) >> 32);
}

/* A radix sort, in an even number of passes. */
static void sort_tags(tag *tags, tag *spare, size_t count) {
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint32_t starts[256 + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(tags[i].key >> shift) % 256 + 1]++;
        for (size_t digit = 1; digit < 256; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[(tags[i].key >> shift) % 256]++] = tags[i];
        tag *sorted = spare;
        spare = tags;
        tags = sorted;
    }
}

/* Moves each item once, along the cycles of the permutation. */
static void arrange(char *items, size_t count, size_t size, tag *tags) {
    char *held = bl_alloc(1, size);
    for (size_t first = 0; first < count; first++) {
        if (tags[first].place == first)
            continue;
        memcpy(held, &items[first * size], size);
        for (size_t to = first, from; tags[to].place != to; to = from) {
            from = tags[to].place;
            tags[to].place = (uint32_t)to;
            memcpy(&items[to * size], from == first ? held : &items[from * size], size);
        }
    }
    free(held);
}

void bl_sort(void *items, size_t count, size_t size, uint32_t (*key)(const void *item),
             int (*compare)(const void *first, const void *second)) {
    char *bytes = items;
    if (count <= FEW) {
        if (count > 1)
            qsort(items, count, size, compare);
        return;
    }
    tag *tags = bl_alloc(2 * count, sizeof *tags);
    for (size_t i = 0; i < count; i++)
        tags[i] = (tag){.key = key(&bytes[i * size]), .place = (uint32_t)i};
    sort_tags(tags, &tags[count], count);
    arrange(bytes, count, size, tags);
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && tags[next].key == tags[first].key)
            next++;
        if (next - first > 1)
            qsort(&bytes[first * size], next - first, size, compare);
    }
    free(tags);
}
