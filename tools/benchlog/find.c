#include "benchlog/common/filters.h"
#include "render/list.h"

static bl_status answer(cli_call *call, cli_reading *reading, bl_error *error) {
    return cli_search(call, reading, bl_search_find, error);
}

static bl_status run(cli_call *call, bl_error *error) {
    return cli_read(call, answer, error);
}

static void render(bl_buf *out, const cJSON *result) {
    cli_render_layout(out, result, bl_layout_of_find);
    cli_render_next(out, result, "--start");
}

const cli_command cli_find = {
    .name = "find",
    .group = CLI_READ,
    .summary = "search for records, by words or filters",
    .operands = "[FILTER...]",
    .globals = CLI_READING,
    .options = cli_filter_options,
    .help = "A record must pass every filter. A page has 25 records, or 1000 with "
            "--json.\n" CLI_FILTER_HELP,
    .examples = "benchlog find gemm b200\n"
                "benchlog find kind=run hardware=b200 operation=gemm since=2026-06\n"
                "benchlog find --state retracted --order newest",
    .run = run,
    .render = render,
};
