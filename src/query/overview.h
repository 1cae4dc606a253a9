/* What a log benchmarks. */
#ifndef BL_QUERY_OVERVIEW_H
#define BL_QUERY_OVERVIEW_H

#include "query/find.h"

/* Counts distinct runs of either kind. Of the filter it takes only the limit: each list has that
 * many, those with the most runs.
 *
 *   {size, runs, groups,
 *    hardware, projects,    [{name, runs}], by the items' `hardware` and `project`
 *    operations, models,    [{digest, title, runs}]
 *    totals}                {hardware, projects, operations, models}: how long the whole lists are
 */
bl_search_query bl_search_overview;

#endif
