/* What tells apart runs of different groups in one list. */
#ifndef BL_QUERY_CONTEXT_H
#define BL_QUERY_CONTEXT_H

#include "query/lookup.h"

/* Fills the item of the entry at `index` as bl_item_fill does. A remark's also gets `subject`, and
 * a run's these, each null if it is not known:
 *
 *   {workload, implementation, environment,   digests; a serving run's configuration is the second
 *    workloadTitle,
 *    shape,                                   "batch=1, n=4096", "12 cases" for a suite, or a
 *                                             serving run's harness and quality policy
 *    operation, operationDigest,              its title and digest; for a serving run, the model's
 *    accelerators}                            how many a serving run used */
BL_MUST_USE bl_status bl_item_in_context(bl_lookup *lookup, bl_arena *arena, uint64_t index,
                                         const bl_measure *wanted, cJSON *item, bl_error *error);

/* Adds just those members of a run. */
BL_MUST_USE bl_status bl_run_context_put(bl_lookup *lookup, bl_arena *arena, const bl_record *run,
                                         cJSON *item, bl_error *error);

/* A workload's `shape`, or NULL. `operation` may be NULL. */
const char *bl_workload_shape(bl_arena *arena, const bl_record *workload,
                              const bl_record *operation);

/* A record's title, else its name. NULL gives NULL. */
const char *bl_record_label(const bl_record *record);

#endif
