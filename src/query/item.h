/* Items, as query.h describes them: how every answer lists a record. */
#ifndef BL_QUERY_ITEM_H
#define BL_QUERY_ITEM_H

#include "query/lookup.h"

/* Adds the entry's members to `item`. They share nothing with the entry or the lookup. A serving
 * run's measurement is the one like `wanted` if it has that; `wanted` may be NULL. */
BL_MUST_USE bl_status bl_item_fill(bl_lookup *lookup, bl_arena *arena, const bl_logged *entry,
                                   const bl_measure *wanted, cJSON *item, bl_error *error);

/* Adds `metric`, `statistic` and `unit`. */
void bl_json_put_measure(bl_arena *arena, cJSON *parent, const bl_measure *measure);

#endif
