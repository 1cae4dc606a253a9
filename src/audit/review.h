/* The second look at the entries that the examiner could not settle, which words every fault and
 * finding about an entry. */
#ifndef BL_AUDIT_REVIEW_H
#define BL_AUDIT_REVIEW_H

#include "audit/examiner.h"
#include "audit/pulse.h"

/* Once the examiner has had the whole view, so that all that an entry could refer to is known.
 * Reports on entries at `from` or later. More may be added afterwards. */
BL_MUST_USE bl_status bl_review(bl_examiner *examiner, bl_view *view, uint64_t from, bl_pulse pulse,
                                bl_report *report, bl_error *error);

#endif
