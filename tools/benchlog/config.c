#include "base/text.h"
#include "benchlog/common/writing.h"
#include "log/settings.h"

static void add_line(bl_buf *out, const char *label, const char *text) {
    bl_buf_printf(out, "%-16s", label);
    bl_buf_add_visible(out, bl_str(text ? text : "(none)"));
    bl_buf_add_byte(out, '\n');
}

static void render(bl_buf *out, const cJSON *result) {
    const cJSON *key = NULL;
    add_line(out, "origin", bl_json_text(result, "origin"));
    cJSON_ArrayForEach (key, bl_json_get(result, "keys"))
        add_line(out, "key", key->valuestring);
    add_line(out, "mirror", cJSON_IsTrue(bl_json_get(result, "mirror")) ? "yes" : "no");
    add_line(out, "permalink-base", bl_json_text(result, "permalinkBase"));
    add_line(out, "witness-policy", bl_json_text(result, "witnessPolicy"));
    add_line(out, "published", bl_json_text(result, "published"));
}

/* A path is stored whole, since later commands may run in another folder. */
static bl_status set_place(cli_call *call, const char *name, const char **setting,
                           bl_error *error) {
    const char *place = cli_text(call, name);
    if (!place)
        return BL_OK;
    if (strstr(place, "://") && strpbrk(place, "@?"))
        return cli_usage(error, "--%s: a stored URL may hold no password or query", name);
    *setting = place;
    if (strstr(place, "://"))
        return BL_OK;
    char *whole = realpath(place, NULL);
    if (!whole)
        return bl_fail_errno(error, "cannot find %s", place);
    *setting = bl_arena_copy(call->arena, bl_str(whole));
    free(whole);
    return BL_OK;
}

static bl_status change(void *context, bl_txn *txn, bl_error *error) {
    cli_call *call = context;
    bl_settings settings;
    BL_TRY(bl_settings_get(txn, call->arena, &settings, error));
    for (const char *const *name = cli_list(call, "unset"); *name; name++)
        *(strcmp(*name, "permalink-base") == 0 ? &settings.permalink_base
          : strcmp(*name, "published") == 0    ? &settings.published
                                               : &settings.witness_policy) = NULL;
    if (cli_flag(call, "permalink-base"))
        BL_TRY(bl_permalink_base_parse(call->arena, cli_text(call, "permalink-base"),
                                       &settings.permalink_base, error));
    BL_TRY(set_place(call, "witness-policy", &settings.witness_policy, error));
    BL_TRY(set_place(call, "published", &settings.published, error));
    return bl_settings_put(txn, &settings, error);
}

static bl_status run(cli_call *call, bl_error *error) {
    bool changing = false;
    for (const cli_option *option = call->command->options; option->name; option++)
        changing |= cli_flag(call, option->name);
    bl_log *log = NULL;
    bl_settings settings;
    bl_status status = cli_open_local(call, changing, &log, error);
    if (status == BL_OK && changing)
        status = bl_log_maintain(log, change, call, error);
    if (status == BL_OK)
        status = bl_log_settings(log, call->arena, &settings, error);
    if (status == BL_OK)
        call->result = bl_settings_json(call->arena, &settings);
    bl_log_close(log);
    return status;
}

const cli_command cli_config = {
    .name = "config",
    .group = CLI_MAINTAIN,
    .summary = "show or change a log's settings and verifier keys",
    .globals = CLI_LOG,
    .options =
        (const cli_option[]){
            {"permalink-base", CLI_TEXT, "URL", "where the log is served, for citations"},
            CLI_SIGNER_OPTIONS,
            {"unset", CLI_LIST, "permalink-base|witness-policy|published", "forget a setting"},
            {0},
        },
    .help = "A witness policy or a published copy that is set here applies to every command that "
            "signs. Settings are not part of the tree.",
    .examples = "benchlog config --log runs --permalink-base https://log.example.org",
    .run = run,
    .render = render,
};
