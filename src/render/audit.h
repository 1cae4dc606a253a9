/* An audit's report as text. */
#ifndef BL_RENDER_AUDIT_H
#define BL_RENDER_AUDIT_H

#include "json/tree.h"

/* As bl_render_report, with a last line that sums up an export which differs from the log. */
void bl_render_audit(bl_buf *out, const cJSON *report);

#endif
