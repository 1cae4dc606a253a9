/* What a table proves, as render/table.h and render/reference.h print it. */
#ifndef BL_QUERY_TABLE_FACTS_H
#define BL_QUERY_TABLE_FACTS_H

#include "tlog/trust.h"
#include "json/tree.h"

/* An answer that has only its `warnings` so far, for bl_cite_warn. */
cJSON *bl_table_answer_new(bl_arena *arena);

/* Checks a table from anywhere under `trust`, and adds to `answer`:
 *
 *   {file,                   the benchlog-table/v1 object itself
 *    digest, table,          `table` and `signers` are as a verifier's report has them
 *    signers,                only those who signed every row's run
 *    origin, key, size, standingSize,
 *    subject, title,         "swift-softmax on Kestrel K2", and a reference's title
 *    authors, credit,        as for a citation, over all rows
 *    observedAt, state,      of the latest run; null
 *    correctnessChecked,     false if it is so for every row
 *    shared: {implementation, baseline, hardware, measure},   each null where the rows differ
 *    results}                one for each row
 *
 *   result = {workload, hardware, metric, statistic, unit, order,
 *             measure,       "median latency, lowest first"
 *             correctnessChecked, speedup, run, baseline}
 *   run = {digest, index, implementation, value, rank, of, position, tied, misranked}
 *
 * The verifier's findings become warnings. */
BL_MUST_USE bl_status bl_table_describe(bl_arena *arena, bl_slice file, const char *name,
                                        const bl_trust *trust, cJSON *answer, bl_error *error);

#endif
