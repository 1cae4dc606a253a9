/* A report as text. */
#ifndef BL_RENDER_REPORT_H
#define BL_RENDER_REPORT_H

#include "json/tree.h"

/* From bl_report_json: a line for each check, file by file, then the verdict. Many lines of one
 * code are counted, and the first few shown. */
void bl_render_report(bl_buf *out, const cJSON *report);

/* The same, with a summary of several files before the verdict. */
void bl_render_report_with_summary(bl_buf *out, const cJSON *report);

#endif
