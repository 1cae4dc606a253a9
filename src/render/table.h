/* A table of results as a paper prints it. `answer` is what bl_table_describe gives. */
#ifndef BL_RENDER_TABLE_H
#define BL_RENDER_TABLE_H

#include "json/tree.h"

/* "1.39". It is rounded down, so that the verifier accepts it as --expect-speedup. */
const char *bl_speedup_figure(bl_arena *arena, double speedup);

/* "1.39× the best other implementation, geometric mean over 30 workloads; worst 0.91×, 2 losses" */
const char *bl_table_claim_text(bl_arena *arena, const cJSON *answer);

/* A row's workload, with its hardware and implementation where the rows differ in those. */
const char *bl_table_row_label(bl_arena *arena, const cJSON *answer, const cJSON *row);

/* The names of the macros start with `prefix`, which must be letters. */
void bl_table_write_latex(bl_buf *out, bl_arena *arena, const cJSON *answer, const char *prefix);
void bl_table_write_markdown(bl_buf *out, bl_arena *arena, const cJSON *answer);
void bl_table_write_csv(bl_buf *out, bl_arena *arena, const cJSON *answer);

#endif
