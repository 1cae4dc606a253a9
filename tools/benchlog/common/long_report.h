/* A report as JSON, in memory that does not grow with its lines: they wait in a scratch file. */
#ifndef BENCHLOG_COMMON_LONG_REPORT_H
#define BENCHLOG_COMMON_LONG_REPORT_H

#include "cli/cli.h"
#include "record/report.h"

typedef struct cli_long_report cli_long_report;

/* Call it while the report is empty. If its JSON becomes the call's result, that is printed with
 * every line. */
cli_long_report *cli_long_report_start(cli_call *call, bl_report *report);

/* Fails if some line could not be kept. */
BL_MUST_USE bl_status cli_long_report_check(const cli_long_report *lines, bl_error *error);

#endif
