#include "query/leaders.h"
#include "benchlog/common/filters.h"
#include "render/list.h"

static bl_status answer(cli_call *call, cli_reading *reading, bl_error *error) {
    return cli_search(call, reading, bl_search_leaders, error);
}

static bl_status run(cli_call *call, bl_error *error) {
    return cli_read(call, answer, error);
}

static void render(bl_buf *out, const cJSON *result) {
    cli_render_layout(out, result, bl_layout_of_leaders);
    cli_render_next(out, result, "--offset");
}

const cli_command cli_leaders = {
    .name = "leaders",
    .group = CLI_READ,
    .summary = "list the best run of each group that matches a search",
    .operands = "[FILTER...]",
    .globals = CLI_READING,
    .options = cli_filter_options,
    .help = "A group is listed if one of its runs passes every filter. The run that is shown is "
            "the group's best, whether or not it passes them. Groups with the most ranked runs "
            "come first, and --offset pages through them.\n" CLI_FILTER_HELP,
    .examples = "benchlog leaders rmsnorm b200\n"
                "benchlog leaders operation=gemm hardware=mi300\n"
                "benchlog leaders project=flashinfer rank=1",
    .run = run,
    .render = render,
};
