#include "base/file.h"
#include "base/text.h"
#include "benchlog/common/writing.h"
#include "view/words.h"

static void render(bl_buf *out, const cJSON *result) {
    bl_buf_printf(out, "copied the log at size %s, root %s\n",
                  bl_grouped(bl_count_at(result, "size")).text, bl_json_text(result, "root"));
}

/* Reports what the copy itself holds. */
static bl_status describe(cli_call *call, const char *folder, bl_error *error) {
    bl_log *copy = NULL;
    bl_view view = {0};
    bl_status status = bl_log_open(folder, false, &copy, error);
    if (status == BL_OK)
        status = bl_view_open(copy, BL_LATEST, &view, error);
    if (status == BL_OK)
        status = bl_view_trust(&view, NULL, NULL, error);
    if (status == BL_OK)
        bl_outcome_put(call->arena, cli_result(call),
                       &(bl_outcome){.tree = view.head.checkpoint.tree});
    bl_view_close(&view);
    bl_log_close(copy);
    return status;
}

static bl_status run(cli_call *call, bl_error *error) {
    const char *folder = call->operands[0];
    bl_log *log = NULL;
    bl_status status = cli_open_local(call, false, &log, error);
    if (status == BL_OK)
        status = bl_folder_make(folder, error);
    if (status == BL_OK)
        status = bl_store_copy(bl_log_store(log), folder, error);
    bl_log_close(log);
    return status == BL_OK ? describe(call, folder, error) : status;
}

const cli_command cli_backup = {
    .name = "backup",
    .group = CLI_MAINTAIN,
    .summary = "copy a log consistently, even while it is written",
    .operands = "DIR",
    .globals = CLI_LOG,
    .help = "DIR becomes a log that every reading command can open. It holds neither the key nor "
            "the signer's state.\n"
            "The signer refuses a copy that lacks anything that it has signed since, so restoring "
            "an old backup cannot fork the log.",
    .examples = "benchlog backup --log runs backups/runs-2026-12-25",
    .run = run,
    .render = render,
};
