/* Why a view's head is believed, as lines of a report. */
#ifndef BL_AUDIT_TRUST_H
#define BL_AUDIT_TRUST_H

#include "log/view.h"
#include "record/report.h"

/* Says that no key was given, so that the log vouches for itself. */
void bl_trust_warn(bl_report *report);

/* Checks the signature and the witnesses of the view's head. False after adding a fault. */
bool bl_trust_report(bl_view *view, const bl_trust *trust, bl_report *report,
                     bl_assurance *assurance);

#endif
