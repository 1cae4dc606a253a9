#include "standings/standings.h"
#include "base/text.h"
#include "benchlog/common/writing.h"
#include "render/format.h"
#include "render/outcome.h"

typedef struct {
    const bl_policy *asked;
    bl_standings standings;
} request;

static bl_status apply(void *context, bl_txn *txn, bool *unchanged, bool *again, bl_error *error) {
    request *own = context;
    *again = false;
    return bl_standings_append(txn, own->asked, &own->standings, unchanged, error);
}

static bl_status append(cli_call *call, cli_writing *writing, bl_outcome *outcome,
                        bl_error *error) {
    bl_policy policy;
    request own = {.asked = bl_policy_named(cli_text(call, "policy"), &policy) ? &policy : NULL};
    BL_TRY(bl_log_write(writing->log, writing->signer,
                        &(bl_change){.apply = apply, .context = &own}, outcome, error));
    call->result = bl_standings_json(call->arena, &own.standings);
    return BL_OK;
}

static bl_status run(cli_call *call, bl_error *error) {
    const char *name = cli_text(call, "policy");
    bl_policy policy;
    if (name && !bl_policy_named(name, &policy))
        return bl_fail(error, BL_USAGE, BL_E_USAGE,
                       "--policy: there is no policy \"%s\"; the latest is %s", name,
                       bl_policy_name(BL_POLICY_LATEST));
    return cli_write(call, append, error);
}

static void render(bl_buf *out, const cJSON *result) {
    uint64_t count = bl_count_at(result, "count");
    if (!bl_json_text(result, "digest"))
        bl_buf_add_str(out, "the log has no run, so nothing was added\n");
    else
        bl_buf_printf(out, "standings of %s run%s %s @%ju, under %s\n", bl_grouped(count).text,
                      count == 1 ? "" : "s",
                      cJSON_IsTrue(bl_json_get(result, "added")) ? "added as" : "unchanged since",
                      (uintmax_t)bl_count_at(result, "index"), bl_json_text(result, "policy"));
    bl_render_outcome(out, result);
}

const cli_command cli_standings = {
    .name = "standings",
    .group = CLI_WRITE,
    .summary = "log every run's rank and state, so that citations prove them",
    .globals = CLI_LOG | CLI_KEY,
    .options =
        (const cli_option[]){
            {.name = "policy",
             .type = CLI_TEXT,
             .value = "NAME",
             .help = "rank by ranking-v2 from now on, or insist on ranking-v1"},
            CLI_SIGNER_OPTIONS,
            {0},
        },
    .help = "Appends one small entry that fixes the rank and state of every run, or nothing if "
            "none has changed. From then on a citation proves, offline, what the log says of its "
            "run, and any auditor can recompute it.\n"
            "A log stays with ranking-v1, which verifiers of version 0.1 read too, until that "
            "would misrank a run or you ask for ranking-v2. Under ranking-v2 an entry takes time "
            "only for the groups that changed, and says which ranks are shared.",
    .examples = "benchlog standings --log runs\n"
                "benchlog standings --log runs --policy ranking-v2",
    .run = run,
    .render = render,
};
