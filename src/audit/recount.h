/* Recomputing Standings entries, and the rows that the store keeps, as a scan passes them. */
#ifndef BL_AUDIT_RECOUNT_H
#define BL_AUDIT_RECOUNT_H

#include "audit/pulse.h"
#include "log/view.h"
#include "query/tally.h"
#include "record/report.h"

/* Starts as {report, pulse, from}. */
typedef struct {
    bl_report *report;
    bl_pulse pulse;
    uint64_t from; /* those from this index on are recomputed */

    uint64_t latest; /* and so is this one, the view's latest */
    uint64_t kept;   /* whose rows the store keeps */
    uint64_t end;    /* entries from here on need no tally */
    uint64_t size;   /* of the view */
    uint64_t held, failed, skipped;
    bool rows_checked;
    bl_tally tally;
} bl_recount;

/* Finds the latest Standings through the store's index, which the audit goes on to check. */
BL_MUST_USE bl_status bl_recount_plan(bl_recount *recount, bl_view *view, bl_error *error);

/* Takes the next span, in order, with its `tally`, which is emptied. */
BL_MUST_USE bl_status bl_recount_span(bl_recount *recount, bl_txn *txn, const bl_span *span,
                                      bool has_standings, bl_tally *tally, bl_error *error);

void bl_recount_finish(const bl_recount *recount);
void bl_recount_free(bl_recount *recount);

#endif
