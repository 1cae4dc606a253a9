#include "benchlog/common/appending.h"

#include "base/text.h"

/* The submitter that the log records for the command line. Over HTTP it is the token's name. */
#define SUBMITTER "operator"

static bl_status show_refusals(cli_call *call, const bl_import_result *result, bool keep_going,
                               bl_error *error) {
    const bl_problems *problems = &result->problems;
    if (result->rejected == 0)
        return BL_OK;
    if (call->json)
        return bl_problems_fail(problems, error);
    for (const bl_problem *problem = problems->first; problem; problem = problem->next)
        cli_note("%s", problem->message);
    if (problems->count > problems->limit)
        cli_note("and more: only the first %s are listed", bl_grouped(problems->limit).text);
    bool choice = !keep_going && strcmp(call->command->name, "import") == 0;
    if (result->added + result->duplicates == 0)
        cli_note("nothing was imported%s",
                 choice ? "; fix the input, or pass --keep-going to import the rest" : "");
    return bl_fail(error, BL_NO, "refused", "%s", "");
}

static bl_status append_here(cli_call *call, const cli_appending *appending, cli_writing *writing,
                             bl_import *import, bl_error *error) {
    bl_outcome outcome = {0};
    bool dry_run = cli_flag(call, "dry-run");
    BL_TRY(appending->stage(appending->context, import, error));
    bl_status status = bl_import_commit(&import, 1, writing->signer, dry_run, &outcome, error);
    const bl_import_result *result = bl_import_outcome(import);
    if (status == BL_OK || outcome.committed) {
        call->result = bl_import_json(call->arena, result, &outcome);
        bl_json_put_bool(call->arena, call->result, "dryRun", dry_run);
    }
    BL_TRY(cli_conclude(status, &outcome, error));
    return show_refusals(call, result, appending->options.keep_going, error);
}

bl_status cli_append(cli_call *call, const cli_appending *appending, bl_error *error) {
    bl_import_options options = appending->options;
    options.submitter = SUBMITTER;
    options.receipts = appending->citations != NULL;
    cli_writing writing;
    bl_import *import = NULL;
    bool sign = !cli_flag(call, "dry-run") && !cli_flag(call, "no-sign");
    bl_status status = cli_open_writing(call, sign, &writing, error);
    if (status == BL_OK) {
        import = bl_import_new(writing.log, &options);
        status = append_here(call, appending, &writing, import, error);
    }
    bl_import_free(import);
    cli_close_writing(&writing);
    return status;
}

typedef struct {
    cli_call *call;
    cJSON *manifest;
} built;

static bl_status stage_manifest(void *context, bl_import *import, bl_error *error) {
    const built *one = context;
    return bl_import_add(import, one->call->arena, one->manifest, one->call->command->name, error);
}

bl_status cli_append_manifest(cli_call *call, cJSON *manifest, bl_error *error) {
    built one = {call, manifest};
    return cli_append(call, &(cli_appending){{.maintainer = true}, stage_manifest, &one}, error);
}
