/* The strict gate: the only way from JSON text to a tree.
 *
 * It accepts RFC 8259 as I-JSON (RFC 7493) narrows it, less \u0000. It builds the tree as it
 * checks, so that no second parser can read the same bytes differently. */
#ifndef BL_JSON_READ_H
#define BL_JSON_READ_H

#include "json/tree.h"

#define BL_JSON_MAX_DEPTH 64
#define BL_DOCUMENT_MAX ((size_t)4 << 20)

/* Where a document stands, for messages. Lines count from 1. */
typedef struct {
    const char *name;
    uint64_t line;
} bl_place;

/* Reads exactly one value, with members sorted by key and lines counted from `place`. A refusal
 * is BL_NO, "<name>:<line>: <cause>", with the code "json" or "limit". */
BL_MUST_USE bl_status bl_json_read(bl_arena *arena, bl_slice text, bl_place place, cJSON **value,
                                   bl_error *error);

/* The same for the one format that may be larger. `limit` is a whole number of MiB. */
BL_MUST_USE bl_status bl_json_read_within(bl_arena *arena, bl_slice text, size_t limit,
                                          bl_place place, cJSON **value, bl_error *error);

/* As bl_json_read, and says whether bl_json_write_canonical would give `text` back. */
BL_MUST_USE bl_status bl_json_read_form(bl_arena *arena, bl_slice text, bl_place place,
                                        cJSON **value, bool *canonical, bl_error *error);

/* The key, colon and value of a member, where `object` is all of a canonical `text`, as read. */
bl_slice bl_json_member_text(bl_slice text, const cJSON *object, const cJSON *member);

#endif
