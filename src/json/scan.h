/* The inner loop that the reader and the writer share. */
#ifndef BL_JSON_SCAN_H
#define BL_JSON_SCAN_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

/* How many of the eight bytes at `bytes` come before the first that is a quote, a backslash, a
 * control character or not ASCII. */
static inline size_t bl_json_plain_bytes(const char *bytes) {
    const uint64_t ones = 0x0101010101010101U;
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    word = le64toh(word);
    /* Each subtraction sets the top bit of a byte that it is after. A borrow can only spoil later
     * bytes. */
    uint64_t marks =
        word | (word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);
    marks &= ones * 0x80;
    return marks ? (size_t)__builtin_ctzll(marks) / 8 : sizeof word;
}

#endif
