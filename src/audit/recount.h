/* Recomputing Standings entries, and the rows that the store keeps.
 *
 * It reads the runs again after the audit's pass. Holding them beside the examiner's tables would
 * take more memory than a large log leaves, and by then the indexes have been checked. */
#ifndef BL_AUDIT_RECOUNT_H
#define BL_AUDIT_RECOUNT_H

#include "audit/pulse.h"
#include "log/view.h"
#include "record/report.h"

/* Recomputes the view's latest Standings, and those at index `from` or later. */
BL_MUST_USE bl_status bl_recount(bl_view *view, uint64_t from, bl_pulse pulse, bl_report *report,
                                 bl_error *error);

#endif
