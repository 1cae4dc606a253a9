#include "cli/verdict.h"

bl_status cli_expected_rank(const cli_call *call, uint64_t *rank, bl_error *error) {
    *rank = cli_number(call, "expect-rank", 0);
    if (cli_flag(call, "expect-rank") && *rank == 0)
        return cli_usage(error, "--expect-rank: ranks start at 1");
    return BL_OK;
}

bl_report *cli_report(cli_call *call) {
    return bl_report_new(call->arena, cli_flag(call, "strict"), cli_list(call, "ignore"));
}

bl_status cli_verdict(cli_call *call, bl_report *report, bl_error *error) {
    call->result = bl_report_json(report);
    *error = (bl_error){0};
    return bl_report_ok(report) ? BL_OK : BL_NO;
}
