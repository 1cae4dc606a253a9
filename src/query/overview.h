/* What a log benchmarks. */
#ifndef BL_QUERY_OVERVIEW_H
#define BL_QUERY_OVERVIEW_H

#include "query/search.h"

/* Counts distinct runs of either kind. Each list has the `limit` with the most runs.
 *
 *   {size, runs, groups,
 *    hardware, projects,    [{name, runs}], by the items' `hardware` and `project`
 *    operations, models,    [{digest, title, runs}]
 *    totals}                {hardware, projects, operations, models}: how long the whole lists are
 */
BL_MUST_USE bl_status bl_search_overview(bl_search *search, bl_arena *arena, uint64_t limit,
                                         cJSON **result, bl_error *error);

#endif
