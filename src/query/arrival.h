/* When the log got an entry. */
#ifndef BL_QUERY_ARRIVAL_H
#define BL_QUERY_ARRIVAL_H

#include "log/snapshot.h"

/* The log's unsigned word. A mirror knows only when each head was stored, and may give 0. */
BL_MUST_USE bl_status bl_arrival_of(bl_snapshot *snapshot, bl_arena *arena, uint64_t index,
                                    bl_arrival *arrival, bl_error *error);

/* Adds to `result`
 *
 *   logged: {size,              of the first checkpoint that covers it
 *            time, submitter,   the log's unsigned word, or null
 *            witnessed}         a time that the witnesses of `trust` prove, or null
 *
 * `trust` may be NULL. */
BL_MUST_USE bl_status bl_logged_put(bl_snapshot *snapshot, bl_arena *arena, uint64_t index,
                                    const bl_trust *trust, cJSON *result, bl_error *error);

#endif
