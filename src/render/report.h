/* A report as text. */
#ifndef BL_RENDER_REPORT_H
#define BL_RENDER_REPORT_H

#include "json/tree.h"

/* From bl_report_json: a line for each check, file by file, a summary of several files, then the
 * verdict. Many lines of one code are counted, and the first few shown. */
void bl_render_report(bl_buf *out, const cJSON *report);

#endif
