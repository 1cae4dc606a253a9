/* Checking each Signature whose run is logged. */
#ifndef BL_AUDIT_CHECK_SIGNATURES_H
#define BL_AUDIT_CHECK_SIGNATURES_H

#include "audit/cross_check.h"
#include "audit/progress.h"

/* Once the cross-check has had the whole snapshot. One that is false or late is a finding, unless
 * both it and its run are below `from`. A sealed one stays open for a later call. */
BL_MUST_USE bl_status bl_audit_signatures(bl_cross_check *cross_check, bl_snapshot *snapshot,
                                          uint64_t from, bl_progress progress, bl_report *report,
                                          bl_error *error);

#endif
