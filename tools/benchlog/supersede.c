#include "benchlog/common/remarks.h"

static bl_status run(cli_call *call, bl_error *error) {
    return cli_correct(call, cli_text(call, "by"), error);
}

const cli_command cli_supersede = {
    .name = "supersede",
    .group = CLI_WRITE,
    .summary = "replace a run by another that is logged",
    .operands = "REF",
    .globals = CLI_APPENDING,
    .options = (const cli_option[]){{.name = "by",
                                     .type = CLI_TEXT,
                                     .value = "REF",
                                     .help = "the run that replaces it",
                                     .required = true},
                                    CLI_CORRECTION_OPTIONS,
                                    {0}},
    .help = "The older run stays in the log, loses its rank, and points to the newer wherever it "
            "is shown or cited. This cannot be undone. On a server, it takes the token that "
            "submitted the run, or a maintainer's token.\n" CLI_REF_HELP,
    .examples =
        "benchlog supersede 4a8d4a41 --by 259a69df --reason 'Measured again with locked clocks.'",
    .run = run,
    .render = bl_render_import,
};
