#include "benchlog/common/writing.h"
#include "render/outcome.h"

static bl_status sign(cli_call *call, cli_writing *writing, bl_outcome *outcome, bl_error *error) {
    bl_signer_override(writing->signer, cli_list(call, "override-witness"));
    return bl_log_write(writing->log, writing->signer, NULL, outcome, error);
}

static bl_status run(cli_call *call, bl_error *error) {
    return cli_write(call, sign, error);
}

const cli_command cli_sign = {
    .name = "sign",
    .group = CLI_WRITE,
    .summary = "sign a checkpoint over every stored entry",
    .globals = CLI_LOG | CLI_KEY,
    .options = (const cli_option[]){CLI_SIGNER_OPTIONS, CLI_OVERRIDE_OPTION, {0}},
    .help = "`import` signs by itself. Use this after --no-sign, after an import that was "
            "interrupted, or to renew the witnesses' cosignatures.\n"
            "The signer hashes the new entries again from storage, and signs only a checkpoint "
            "that extends the last one that it signed.\n"
            "It stops if a witness has seen a larger log, since this may be an old copy. Override "
            "that witness only if you know that nobody holds a later checkpoint.",
    .examples = "benchlog sign --log runs --witness-policy policy.txt",
    .run = run,
    .render = bl_render_outcome,
};
