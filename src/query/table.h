/* Making a table: many runs, their baselines and their ranks, as one proof. */
#ifndef BL_QUERY_TABLE_H
#define BL_QUERY_TABLE_H

#include "query/table_rows.h"

typedef struct {
    const bl_trust *trust; /* for the check of the table; NULL for the log's own keys */
    bool signatures;       /* adds those that count for the rows' runs */
} bl_table_options;

/* Makes the table under the snapshot's latest Standings. The answer is that of bl_table_describe,
 * with warnings of what it leaves out. BL_NO "no-standing", or as bl_table_choose fails. */
BL_MUST_USE bl_status bl_query_table(bl_snapshot *snapshot, bl_arena *arena,
                                     const bl_table_request *request,
                                     const bl_table_options *options, cJSON **result,
                                     bl_error *error);

#endif
