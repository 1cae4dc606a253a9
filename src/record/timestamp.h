/* Times in ISO 8601, as programs write them. */
#ifndef BL_RECORD_TIMESTAMP_H
#define BL_RECORD_TIMESTAMP_H

#include "base/arena.h"

typedef struct {
    int64_t seconds;   /* since 1970: in UTC if `zoned`, else by the clock that was read */
    bl_slice fraction; /* its digits, as written */
    bool has_seconds, zoned;
} bl_timestamp;

/* A real date, T or a space, hours and minutes, then optionally seconds, their fraction, and Z or
 * an offset. */
bool bl_timestamp_parse(const char *text, bl_timestamp *instant);

/* "Z", "+05:30", "-0800" or "+02", in seconds east of UTC. */
bool bl_offset_parse(bl_slice text, int *offset);

/* The form that a manifest holds, which ends in Z. NULL outside the years 0000 to 9999. */
const char *bl_timestamp_text(bl_arena *arena, const bl_timestamp *instant);

/* Whether `text` is in that form. */
bool bl_timestamp_is_normal(const char *text);

#endif
