/* The one pass over a log's entries. Any core unpacks, hashes and parses them; the caller's thread
 * then hands each, in order, to the parts of the audit. */
#ifndef BL_AUDIT_PASS_H
#define BL_AUDIT_PASS_H

#include "audit/examiner.h"
#include "audit/heads.h"
#include "audit/pulse.h"

/* Each part may be NULL. Without an examiner nothing is parsed. */
typedef struct {
    bl_view *view;
    bl_report *report;
    bl_pulse pulse;
    bl_heads *heads;
    bl_checker *checker;
    bl_examiner *examiner;

    uint64_t done;        /* entries below this have been handed out */
    bool misfiled;        /* the checker failed, so that only the heads went on */
    bl_numbers standings; /* the entries that may be Standings, which the caller frees */
} bl_pass;

/* Goes from `done` up to `end`. */
BL_MUST_USE bl_status bl_pass_run(bl_pass *pass, uint64_t end, bl_error *error);

/* For a monitor, which keeps its examiner while the log grows: reads the view's entries that the
 * examiner has not had yet, and reports the faults and findings of those at `from` or later. */
BL_MUST_USE bl_status bl_audit_entries(bl_examiner *examiner, bl_view *view, uint64_t from,
                                       bl_report *report, bl_error *error);

#endif
