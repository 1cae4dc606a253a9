/* From a harness's text to what the schemas allow, and to what is safe to publish for good. */
#ifndef BL_CONVERT_NAMES_H
#define BL_CONVERT_NAMES_H

#include "json/tree.h"

static inline bool bl_is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static inline bool bl_is_letter(char byte) {
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

/* A copy with its ASCII letters in lower case. */
char *bl_name_lower(bl_arena *arena, const char *text);

/* "BlockSize" and "GB/s" give "blocksize" and "gb_s". Never empty, and starts with a letter. */
const char *bl_name_token(bl_arena *arena, const char *text);

/* "BM_Sort/512" gives "bm-sort-512". Never empty, and at most 100 bytes. */
const char *bl_name_slug(bl_arena *arena, const char *text);

/* `text` if it has at most `size` bytes, else its start. With `exact`, the start is followed by the
 * digest of the whole, so that texts that differ still do. */
const char *bl_name_fit(bl_arena *arena, const char *text, size_t size, bool exact);

/* Writes "~" for each home folder, "<host>" for `host`, which may be NULL, and an escape for each
 * character that a terminal would act on. */
const char *bl_name_scrub(bl_arena *arena, const char *text, const char *host);

/* The same for each key and text in a tree, in place. */
void bl_name_scrub_tree(bl_arena *arena, cJSON *tree, const char *host);

#endif
