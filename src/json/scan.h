/* The inner loop that the reader and the writer share. */
#ifndef BL_JSON_SCAN_H
#define BL_JSON_SCAN_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define BL_JSON_STRIDE 16

/* How many of the BL_JSON_STRIDE bytes at `bytes` come before the first that is a quote, a
 * backslash or anything but printable ASCII. */
static inline size_t bl_json_plain_bytes(const char *bytes) {
    int8_t __attribute__((vector_size(BL_JSON_STRIDE))) lanes;
    uint64_t marks[2];
    memcpy(&lanes, bytes, sizeof lanes);
    /* What is not ASCII is negative. */
    lanes = (lanes < ' ') | (lanes > '~') | (lanes == '"') | (lanes == '\\');
    memcpy(marks, &lanes, sizeof marks);
    if (marks[0])
        return (size_t)__builtin_ctzll(le64toh(marks[0])) / 8;
    return marks[1] ? 8 + (size_t)__builtin_ctzll(le64toh(marks[1])) / 8 : BL_JSON_STRIDE;
}

/* The same for any number of bytes. There must be such a byte, and a stride's room after it. */
static inline size_t bl_json_plain_run(const char *bytes) {
    size_t size = 0, plain = 0;
    do {
        plain = bl_json_plain_bytes(&bytes[size]);
        size += plain;
    } while (plain == BL_JSON_STRIDE);
    return size;
}

#endif
