/* Why a snapshot's head is believed, as lines of a report. */
#ifndef BL_AUDIT_TRUST_H
#define BL_AUDIT_TRUST_H

#include "log/snapshot.h"
#include "record/report.h"

/* Says that no key was given, so that the log vouches for itself. */
void bl_trust_warn(bl_report *report);

/* Checks the signature and the witnesses of the snapshot's head. False after adding a fault. */
bool bl_trust_report(bl_snapshot *snapshot, const bl_trust *trust, bl_report *report,
                     bl_assurance *assurance);

#endif
