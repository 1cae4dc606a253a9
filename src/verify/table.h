/* The table: runs of many groups, each against a baseline, proven under one checkpoint and one
 * Standings entry. bl_verify reads it, and computes every figure itself. */
#ifndef BL_VERIFY_TABLE_H
#define BL_VERIFY_TABLE_H

#include "record/rank.h"
#include "verify/check.h"

#define BL_TABLE_FORMAT "benchlog-table/v1"

typedef enum { BL_BASELINE_NONE, BL_BASELINE_NAMED, BL_BASELINE_BEST_OTHER } bl_baseline;

/* "best-other" */
const char *bl_baseline_name(bl_baseline baseline);

/* With no row yet. `digest` is that of the Standings entry. Add the first entry of each run whose
 * row it holds, and what those refer to, with bl_citation_add; bl_citation_write prints it. */
cJSON *bl_table_new(bl_arena *arena, bl_baseline baseline, bl_slice checkpoint,
                    const bl_proven *standings, const bl_hash *digest);

/* A row of the claim. `baseline` may be NULL. */
void bl_table_add_claim(bl_arena *arena, cJSON *table, const bl_hash *run, const bl_hash *baseline);

/* A run's row in the Standings entry, each once. The value is copied. */
void bl_table_add_row(bl_arena *arena, cJSON *table, const bl_proven *row);

/* A run that the file holds. */
typedef struct {
    const bl_held *entry;
    const bl_held *implementation, *workload, *environment; /* the first two may be NULL */
    bl_group_member row;                                    /* as the log signed it */
    double value;    /* these two by the latest policy, whichever the row follows */
    bool descending; /* the highest is the best */
    bool unasserted; /* the harness compared no outputs */
} bl_table_run;

typedef struct {
    const bl_table_run *run, *baseline; /* the second may be NULL */
    double speedup;                     /* 0 without a baseline */
    bool loses;
} bl_table_row;

/* What a table proves. It lives in the arena. */
typedef struct bl_proven_table {
    bl_hash digest;
    bl_baseline baseline;
    const bl_table_row *rows; /* in the claim's order */
    const bl_table_run *runs; /* those of the rows, and those that prove a baseline the best */
    size_t row_count, run_count, unpaired, losses;
    double speedup, worst; /* the geometric mean and the least; 0 with no pairs */
} bl_proven_table;

/* {digest, baseline, rows, unpaired, speedup, worst, losses} */
cJSON *bl_table_figures(bl_arena *arena, const bl_proven_table *table);

/* "1.407", rounded down so that a reader never quotes more than is proven. */
const char *bl_speedup_text(bl_arena *arena, double speedup);

/* "1.407× against the best other implementation, geometric mean over 30 rows; worst ..." */
const char *bl_table_text(bl_arena *arena, const bl_proven_table *table);

BL_MUST_USE bl_status bl_check_table(bl_check *check, bl_error *error);

/* That the geometric mean is at least `expected`, but for rounding. */
BL_MUST_USE bl_status bl_check_speedup(bl_check *check, double expected, bl_error *error);

#endif
