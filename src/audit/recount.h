/* Recomputing Standings entries, and the rows that the store keeps.
 *
 * It reads the runs again after the audit's pass. Holding them beside the examiner's tables would
 * take more memory than a large log leaves, and by then the indexes have been checked. */
#ifndef BL_AUDIT_RECOUNT_H
#define BL_AUDIT_RECOUNT_H

#include "audit/pulse.h"
#include "log/view.h"
#include "record/report.h"

/* Which Standings to recompute: those in [from, to), the latest before `to`, and `cited`. */
typedef struct {
    const bl_numbers *entries; /* ascending; every Standings entry of the store is among them */
    uint64_t from, to;
    uint64_t cited; /* or BL_NO_INDEX */
} bl_recount_scope;

/* The report counts those that were passed over. */
BL_MUST_USE bl_status bl_recount(bl_view *view, const bl_recount_scope *scope, bl_pulse pulse,
                                 bl_report *report, bl_error *error);

#endif
