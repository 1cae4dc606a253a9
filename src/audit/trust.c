#include "audit/trust.h"

#include "verify/check.h"

void bl_trust_warn(bl_report *report) {
    bl_report_add(report, BL_UNCHECKED, "trust", BL_ABOUT_NOTHING,
                  "whose log this is: the key came from the log itself; give yours with --trust");
}

bool bl_trust_report(bl_snapshot *snapshot, const bl_trust *trust, bl_report *report,
                     bl_assurance *assurance) {
    bl_check check = {.arena = &snapshot->arena,
                      .options = &(bl_verify_options){.trust = trust},
                      .report = report,
                      .about = BL_ABOUT_NOTHING};
    bl_error flaw;
    bl_status status = bl_check_head(&check, snapshot->head.checkpoint.note, &flaw);
    *assurance = check.proven.assurance;
    return bl_report_holds(report, status, BL_ABOUT_NOTHING, &flaw);
}
