/* A set of the numbers below a size that its users agree on. Release it with free(). */
#ifndef BL_BASE_BITS_H
#define BL_BASE_BITS_H

#include "base/memory.h"

#include <stdbool.h>

typedef uint64_t bl_bits;

static inline size_t bl_bits_words(uint64_t size) {
    return size / 64 + 1;
}

/* Empty. */
static inline bl_bits *bl_bits_new(uint64_t size) {
    return bl_alloc(bl_bits_words(size), sizeof(bl_bits));
}

static inline bool bl_bits_has(const bl_bits *bits, uint64_t number) {
    return bits[number / 64] >> number % 64 & 1;
}

static inline void bl_bits_add(bl_bits *bits, uint64_t number) {
    bits[number / 64] |= (uint64_t)1 << number % 64;
}

static inline void bl_bits_remove(bl_bits *bits, uint64_t number) {
    bits[number / 64] &= ~((uint64_t)1 << number % 64);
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

#define BL_BITS_EACH(number, bits, size)                                                           \
    for (uint64_t number = bl_bits_next(bits, 0, size); (number) < (size);                         \
         (number) = bl_bits_next(bits, (number) + 1, size))

#endif
