#include "benchlog/common/remarks.h"

static bl_status run(cli_call *call, bl_error *error) {
    return cli_correct(call, NULL, error);
}

const cli_command cli_retract = {
    .name = "retract",
    .group = CLI_WRITE,
    .summary = "withdraw a run, so that it is no longer ranked",
    .operands = "REF",
    .globals = CLI_APPENDING,
    .options = (const cli_option[]){CLI_CORRECTION_OPTIONS, {0}},
    .help = "The run stays in the log, loses its rank, and is marked wherever it is shown or "
            "cited. This cannot be undone. On a server, it takes the token that submitted the run, "
            "or a maintainer's token.\n" CLI_REF_HELP,
    .examples = "benchlog retract 4a8d4a41 --reason 'The timer missed a stream.'",
    .run = run,
    .render = bl_render_import,
};
