#include "render/audit.h"

#include "base/text.h"
#include "render/report.h"
#include "render/result.h"

void bl_render_audit(bl_buf *out, const cJSON *report) {
    const cJSON *export = bl_json_get(report, "export");
    bl_render_report(out, report);
    if (!export)
        return;
    uint64_t newer = bl_count_at(export, "newer"), conflicts = bl_count_at(export, "conflicts");
    if (conflicts > 0)
        bl_buf_printf(out, "The export contradicts the log or its own manifests in %s place%s.%s",
                      bl_grouped(conflicts).text, conflicts == 1 ? "" : "s", newer ? " " : "\n");
    if (newer > 0)
        bl_buf_printf(out, "%s run%s of the export %s merely newer than the log%s\n",
                      bl_grouped(newer).text, newer == 1 ? "" : "s", newer == 1 ? "is" : "are",
                      conflicts ? "." : "; no sign of tampering was found.");
}
