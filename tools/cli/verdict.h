/* What the commands that judge have in common. */
#ifndef CLI_VERDICT_H
#define CLI_VERDICT_H

#include "cli/cli.h"
#include "record/report.h"

/* Reads --expect-rank, or gives 0 without it. */
BL_MUST_USE bl_status cli_expected_rank(const cli_call *call, uint64_t *rank, bl_error *error);

/* An empty report that follows --strict and --ignore. */
bl_report *cli_report(cli_call *call);

/* Makes the report the result. BL_NO, with no message of its own, unless it passes. */
BL_MUST_USE bl_status cli_verdict(cli_call *call, bl_report *report, bl_error *error);

#endif
