/* Holding a site's export against the log. */
#ifndef BL_AUDIT_AGAINST_H
#define BL_AUDIT_AGAINST_H

#include "audit/examiner.h"
#include "audit/pulse.h"
#include "input/input.h"

/* Adds at most one difference for each run. The whole view has been reviewed, and the
 * store's indexes have been checked. */
BL_MUST_USE bl_status bl_audit_against(const bl_examiner *examiner, bl_view *view,
                                       const bl_source *export, bl_pulse pulse, bl_report *report,
                                       bl_error *error);

#endif
