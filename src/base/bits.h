/* A set of the numbers below a size that its users agree on. Release it with free(). */
#ifndef BL_BASE_BITS_H
#define BL_BASE_BITS_H

#include "base/memory.h"

#include <stdbool.h>
#include <string.h>

typedef uint64_t bl_bits;

static inline size_t bl_bits_words(uint64_t size) {
    return size / 64 + 1;
}

/* Empty. */
static inline bl_bits *bl_bits_new(uint64_t size) {
    return bl_alloc(bl_bits_words(size), sizeof(bl_bits));
}

static inline bl_bits *bl_bits_copy(const bl_bits *bits, uint64_t size) {
    return memcpy(bl_bits_new(size), bits, bl_bits_words(size) * sizeof *bits);
}

static inline bool bl_bits_has(const bl_bits *bits, uint64_t number) {
    return bits[number / 64] >> number % 64 & 1;
}

static inline void bl_bits_add(bl_bits *bits, uint64_t number) {
    bits[number / 64] |= (uint64_t)1 << number % 64;
}

/* Adds [from, to). `from` is a multiple of 64. */
static inline void bl_bits_fill(bl_bits *bits, uint64_t from, uint64_t to) {
    memset(&bits[from / 64], 0xff, (to - from) / 64 * sizeof *bits);
    bits[to / 64] |= ((uint64_t)1 << to % 64) - 1;
}

static inline void bl_bits_remove(bl_bits *bits, uint64_t number) {
    bits[number / 64] &= ~((uint64_t)1 << number % 64);
}

/* Each changes `bits`: to the union, the intersection and the difference. */
static inline void bl_bits_add_all(bl_bits *bits, const bl_bits *other, uint64_t size) {
    for (size_t i = 0; i < bl_bits_words(size); i++)
        bits[i] |= other[i];
}

static inline void bl_bits_keep(bl_bits *bits, const bl_bits *other, uint64_t size) {
    for (size_t i = 0; i < bl_bits_words(size); i++)
        bits[i] &= other[i];
}

static inline void bl_bits_remove_all(bl_bits *bits, const bl_bits *other, uint64_t size) {
    for (size_t i = 0; i < bl_bits_words(size); i++)
        bits[i] &= ~other[i];
}

/* How many members are below `end`. */
static inline uint64_t bl_bits_count(const bl_bits *bits, uint64_t end) {
    uint64_t count =
        (uint64_t)__builtin_popcountll(bits[end / 64] & (((uint64_t)1 << end % 64) - 1));
    for (size_t i = 0; i < end / 64; i++)
        count += bits[i] ? (uint64_t)__builtin_popcountll(bits[i]) : 0;
    return count;
}

/* The least member from `from` on, or `size`. */
static inline uint64_t bl_bits_next(const bl_bits *bits, uint64_t from, uint64_t size) {
    for (; from < size; from = (from | 63) + 1) {
        uint64_t rest = bits[from / 64] >> from % 64;
        if (rest)
            return BL_MIN(size, from + (uint64_t)__builtin_ctzll(rest));
    }
    return size;
}

/* The greatest member below `end`, or UINT64_MAX. */
static inline uint64_t bl_bits_previous(const bl_bits *bits, uint64_t end) {
    for (; end > 0; end = (end - 1) / 64 * 64) {
        uint64_t rest = bits[(end - 1) / 64] << (63 - (end - 1) % 64);
        if (rest)
            return end - 1 - (uint64_t)__builtin_clzll(rest);
    }
    return UINT64_MAX;
}

#define BL_BITS_EACH(number, bits, size)                                                           \
    for (uint64_t number = bl_bits_next(bits, 0, size); (number) < (size);                         \
         (number) = bl_bits_next(bits, (number) + 1, size))

#endif
