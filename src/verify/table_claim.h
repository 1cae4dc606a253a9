/* A table's claim, held against the runs and rows that the file has proven. */
#ifndef BL_VERIFY_TABLE_CLAIM_H
#define BL_VERIFY_TABLE_CLAIM_H

#include "verify/standing.h"
#include "verify/table.h"

/* Fills in `table`, of which `runs` is set and all ranked. A broken rule is BL_NO "table". */
BL_MUST_USE bl_status bl_check_claim(bl_check *check, const cJSON *claim,
                                     const bl_proven_standings *standings, bl_proven_table *table,
                                     bl_error *error);

#endif
