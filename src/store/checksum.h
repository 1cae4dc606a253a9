/* A checksum for short values, on which zlib's is slow. It finds damage, not forgery. Stores keep
 * its results. */
#ifndef BL_STORE_CHECKSUM_H
#define BL_STORE_CHECKSUM_H

#include "base/bytes.h"

#define BL_MIXER 0x9e3779b97f4a7c15U /* 2^64 over the golden ratio */

/* Each step is one to one, so a change within one word always changes the result. */
static inline uint64_t bl_checksum_step(uint64_t sum, uint64_t word) {
    sum = (sum ^ word) * BL_MIXER;
    return sum ^ sum >> 29;
}

/* Continues `sum`, which may be any number. */
static inline uint64_t bl_checksum(uint64_t sum, const void *bytes, size_t size) {
    const uint8_t *start = bytes;
    uint64_t word = 0;
    size_t at = 0;
    for (; size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, &start[at], sizeof word);
        sum = bl_checksum_step(sum, word);
    }
    for (word = size; at < size; at++)
        word = word << 8 | start[at];
    return bl_checksum_step(sum, word);
}

#endif
