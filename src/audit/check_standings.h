/* Recomputing Standings entries, and the rows that the store keeps.
 *
 * It reads the runs again after the audit's pass. Holding them beside the cross-check's tables
 * would take more memory than a large log leaves, and by then the indexes have been checked. */
#ifndef BL_AUDIT_CHECK_STANDINGS_H
#define BL_AUDIT_CHECK_STANDINGS_H

#include "audit/progress.h"
#include "log/snapshot.h"
#include "record/report.h"

/* Which Standings to recompute: those in [from, to), the latest before `to`, and `cited`. */
typedef struct {
    const bl_numbers *entries; /* ascending; every Standings entry of the store is among them */
    uint64_t from, to;
    uint64_t cited; /* or BL_NO_INDEX */
} bl_audit_standings_scope;

/* The report counts those that were passed over. */
BL_MUST_USE bl_status bl_audit_standings(bl_snapshot *snapshot,
                                         const bl_audit_standings_scope *scope,
                                         bl_progress progress, bl_report *report, bl_error *error);

#endif
