/* The one pass over a log's entries. Any core unpacks, hashes and parses them; the caller's thread
 * then hands each, in order, to the parts of the audit. */
#ifndef BL_AUDIT_SCAN_H
#define BL_AUDIT_SCAN_H

#include "audit/checkpoints.h"
#include "audit/cross_check.h"
#include "audit/progress.h"
#include "store/check.h"

/* Each part may be NULL. Without a cross-check or `check_indexes` nothing is parsed. */
typedef struct {
    bl_snapshot *snapshot;
    bl_report *report;
    bl_progress progress;
    bl_checkpoint_walk *heads;
    bl_checker *checker;
    bl_cross_check *cross_check;
    bool check_indexes;
    bool spot_standings; /* fill `standings` even where nothing is parsed */

    uint64_t done;        /* entries below this have been handed out */
    bool index_mismatch;  /* the checker failed, so that only the heads went on */
    bl_numbers standings; /* the entries that may be Standings, which the caller frees */
} bl_audit_scan;

/* Goes from `done` up to `end`. */
BL_MUST_USE bl_status bl_audit_scan_run(bl_audit_scan *pass, uint64_t end, bl_error *error);

/* For a monitor, which keeps its cross-check while the log grows: reads the snapshot's entries that
 * the cross-check has not had yet, and reports the faults and findings of those at `from` or later,
 * Standings and Signatures among them.
 */
BL_MUST_USE bl_status bl_audit_entries(bl_cross_check *cross_check, bl_snapshot *snapshot,
                                       uint64_t from, bl_report *report, bl_error *error);

#endif
