/* A table's speed-ups as bars, in a standalone SVG. */
#ifndef BL_RENDER_SPEEDUP_CHART_H
#define BL_RENDER_SPEEDUP_CHART_H

#include "json/tree.h"

/* `answer` is what bl_table_describe gives for a table with at least one baseline. */
void bl_speedup_chart_write(bl_buf *out, bl_arena *arena, const cJSON *answer);

#endif
