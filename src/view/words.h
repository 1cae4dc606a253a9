/* The wording of measurements and ranks, wherever they are shown. */
#ifndef BL_VIEW_WORDS_H
#define BL_VIEW_WORDS_H

#include "base/arena.h"

/* A measurement in the unit that suits its size: 551717 ns is "551.7" and "µs". */
typedef struct {
    const char *value, *unit;
} bl_quantity;
bl_quantity bl_quantity_of(bl_arena *arena, double value, const char *unit);

/* "551.7 µs" */
const char *bl_quantity_text(bl_arena *arena, double value, const char *unit);

/* "rank 2 of 2 in this log at size 19,770" */
const char *bl_rank_text(bl_arena *arena, uint64_t rank, uint64_t of, uint64_t size);

#endif
