/* Checking a file against a log as it is now. */
#ifndef BL_AUDIT_MATCH_H
#define BL_AUDIT_MATCH_H

#include "input/input.h"
#include "log/view.h"
#include "record/report.h"

typedef struct {
    bl_view *view;         /* whose head bl_view_trust has accepted */
    bool past;             /* the view is not the latest, so a file may rightly be ahead of it */
    const bl_trust *trust; /* NULL for the log's own keys */
    uint64_t expect_rank;  /* if not 0, a run with another rank in the view is a fault */
    bl_arena *arena;       /* the report's */
    bl_report *report;
} bl_match;

/* Adds the report's section for a source: a file that bl_verify reads, or anything that an import
 * does. Faults still give BL_OK. Whatever is said to be in the log has been proven under the view's
 * head; states and ranks are read from the store's indexes. */
BL_MUST_USE bl_status bl_match_source(const bl_match *match, const bl_source *source,
                                      bl_error *error);

#endif
