#include "benchlog/common/reading.h"
#include "benchlog/common/writing.h"
#include "cli/output.h"
#include "log/create.h"
#include "render/outcome.h"

static bl_status run(cli_call *call, bl_error *error) {
    if (!cli_log_is_local(call))
        return cli_usage(error, "init needs a folder of its own, not a URL or published tiles");
    bl_create_options options = {.origin = cli_text(call, "origin"),
                                 .key_path = call->key,
                                 .state = cli_text(call, "state"),
                                 .permalink_base = cli_text(call, "permalink-base"),
                                 .adopt_key = cli_flag(call, "adopt-key")};
    bl_buf key = {0};
    BL_TRY(bl_log_create(call->log, &options, &key, error));
    const char *key_path = bl_key_path(call->arena, call->log, call->key);
    cJSON *result = cli_result(call);
    bl_json_put_text(call->arena, result, "origin", options.origin);
    bl_json_put_text(call->arena, result, "key", bl_arena_adopt(call->arena, &key).data);
    bl_json_put_text(call->arena, result, "keyFile", key_path);
    if (!call->json)
        cli_note("created %s; keep %s secret, and never restore an old %s.state", call->log,
                 key_path,
                 bl_state_stem(call->arena, &(bl_settings){.state = options.state}, key_path));
    return BL_OK;
}

const cli_command cli_init = {
    .name = "init",
    .group = CLI_WRITE,
    .summary = "create a log and its key",
    .globals = CLI_LOG | CLI_KEY,
    .options =
        (const cli_option[]){
            {.name = "origin",
             .type = CLI_TEXT,
             .value = "NAME",
             .help = "the log's permanent name, such as example.org/runs",
             .required = true},
            {"permalink-base", CLI_TEXT, "URL", "where the log will be served, for citations"},
            {"adopt-key", CLI_FLAG, NULL, "use an existing key, which must never have signed"},
            CLI_STATE_OPTION,
            {0},
        },
    .help = "Prints the log's verifier key, and nothing else. Give it to everyone who will check "
            "the log: it is what --trust takes.\n"
            "The signing key and the signer's state are written beside the log's folder, or at "
            "--key, so that a copy of the log leaks nothing. If the key is on a read-only mount, "
            "name another folder for the state with --state; the log remembers it.",
    .examples = "benchlog init --log runs --origin example.org/runs > runs.vkey",
    .run = run,
    .render = bl_render_key,
};
