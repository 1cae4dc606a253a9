#include "store/posting.h"

#include <endian.h>
#include <sodium.h>

#define RADIX_BITS 11
#define RADIX (1 << RADIX_BITS)

uint64_t bl_posting_key(bl_table table, const bl_hash *key) {
    uint64_t start;
    memcpy(&start, key, sizeof start);
    return (be64toh(start) >> (64 - BL_KEY_BITS) << (64 - BL_KEY_BITS)) + table * BL_WINDOW;
}

/* A stable radix sort of the bits above the place, in an even number of passes. */
void bl_postings_sort(bl_numbers *postings) {
    uint64_t *spare = bl_alloc(postings->count, sizeof *spare);
    uint64_t *from = postings->items, *to = spare;
    for (unsigned shift = BL_WINDOW_BITS; shift < 64; shift += RADIX_BITS) {
        uint32_t starts[RADIX + 1] = {0};
        for (size_t i = 0; i < postings->count; i++)
            starts[(from[i] >> shift) % RADIX + 1]++;
        for (size_t digit = 1; digit < RADIX; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < postings->count; i++)
            to[starts[(from[i] >> shift) % RADIX]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    free(spare);
}

void bl_postings_select(const bl_numbers *postings, bl_range segment, bl_numbers *chosen) {
    chosen->items = bl_grow(chosen->items, &chosen->capacity, postings->count, sizeof(uint64_t));
    chosen->count = 0;
    for (size_t i = 0; i < postings->count; i++)
        if (bl_posting_place(postings->items[i] - segment.from) < segment.to - segment.from)
            chosen->items[chosen->count++] = postings->items[i];
}

bl_range bl_segment_range(uint64_t size, uint64_t number) {
    static const unsigned cuts[] = {16, 12, 8, 0};
    uint64_t windows = size / BL_WINDOW, from = windows * BL_WINDOW;
    if (number < windows)
        return (bl_range){number * BL_WINDOW, (number + 1) * BL_WINDOW};
    for (size_t i = 0; i < BL_COUNT(cuts); i++) {
        uint64_t to = size >> cuts[i] << cuts[i];
        if (to > from && number-- == windows)
            return (bl_range){from, to};
        from = to;
    }
    return (bl_range){size, size};
}

/* Salted, since a submitter could otherwise aim keys at one chain. */
static uint32_t *chain_of(const bl_pending *pending, uint64_t posting) {
    return &pending->newest[posting / BL_WINDOW * pending->salt >> (64 - pending->bits)];
}

static void chain_the_rest(bl_pending *pending) {
    if (!pending->newest || pending->postings.count >> pending->bits) {
        randombytes_buf(&pending->salt, sizeof pending->salt);
        pending->salt |= 1;
        for (pending->bits = 9; pending->postings.count >> pending->bits;)
            pending->bits += 2;
        free(pending->newest);
        pending->newest = bl_alloc((size_t)1 << pending->bits, sizeof *pending->newest);
        pending->older.count = 0;
    }
    while (pending->older.count < pending->postings.count) {
        uint32_t *chain = chain_of(pending, pending->postings.items[pending->older.count]);
        *BL_PUSH(&pending->older) = *chain;
        *chain = (uint32_t)pending->older.count;
    }
}

void bl_pending_find(bl_pending *pending, uint64_t key, bl_numbers *places) {
    places->count = 0;
    if (pending->postings.count == 0)
        return;
    chain_the_rest(pending);
    for (uint32_t next = *chain_of(pending, key); next; next = pending->older.items[next - 1]) {
        uint64_t place = pending->postings.items[next - 1] - key;
        if (place < BL_WINDOW)
            *BL_PUSH(places) = place;
    }
}

void bl_pending_free(bl_pending *pending) {
    free(pending->postings.items);
    free(pending->older.items);
    free(pending->newest);
    *pending = (bl_pending){0};
}
