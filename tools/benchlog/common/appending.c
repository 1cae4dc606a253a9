#include "benchlog/common/appending.h"

#include "base/map.h"
#include "base/text.h"
#include "benchlog/common/inputs.h"
#include "benchlog/common/reading.h"
#include "benchlog/common/sending.h"
#include "cli/output.h"
#include "import/commit.h"
#include "query/cite.h"
#include "standings/standings.h"

/* The submitter that the log records for the command line. Over HTTP it is the token's name. */
#define SUBMITTER "operator"

static bl_status show_refusals(cli_call *call, const bl_import_result *result, bool keep_going,
                               bl_error *error) {
    const bl_problems *problems = &result->problems;
    if (result->rejected == 0)
        return BL_OK;
    if (call->json)
        return bl_problems_fail(problems, error);
    cli_problems_note(problems);
    bool choice = !keep_going && strcmp(call->command->name, "import") == 0;
    if (result->added + result->duplicates == 0)
        cli_note("nothing was imported%s",
                 choice ? "; fix the input, or pass --keep-going to import the rest" : "");
    else if (!keep_going)
        cli_note("the batches before that one were imported; fix the input and run it again");
    return bl_fail(error, BL_NO, BL_E_REFUSED, "%s", "");
}

/* One run of a command that appends. */
typedef struct {
    cli_call *call;
    const cli_appending *appending;
    bl_import_options options;
    bl_import *import;
    bl_outcome outcome;
} appender;

static bl_status stage(appender *self, bl_log *log, bl_error *error) {
    self->import = bl_import_new(log, &self->options);
    return self->appending->stage(self->appending->context, self->import, error);
}

static void describe(appender *self, const bl_import_result *result) {
    cli_call *call = self->call;
    call->result = bl_import_json(call->arena, result, &self->outcome);
    bl_json_put_bool(call->arena, call->result, "dryRun", cli_flag(call, "dry-run"));
}

/* Whether records went in, or were there already, so that the steps after an import apply. */
static bool took_effect(const appender *self, const bl_import_result *result) {
    return !cli_flag(self->call, "dry-run") && result->added + result->duplicates > 0;
}

/* Cites each run once, or each record if there is no run. */
static bl_status cite_each(appender *self, bl_snapshot *snapshot, const bl_import_result *result,
                           bl_error *error) {
    bl_arena *arena = self->call->arena;
    cJSON *paths = bl_json_put_array(arena, self->call->result, "citations");
    bool has_run = false;
    for (size_t i = 0; i < result->receipts.count; i++)
        has_run |= bl_kind_is_run(result->receipts.items[i].kind);
    bl_map cited = {0};
    bl_status status = BL_OK;
    for (size_t i = 0; status == BL_OK && i < result->receipts.count; i++) {
        const bl_receipt *receipt = &result->receipts.items[i];
        const char *path = NULL;
        if ((has_run && !bl_kind_is_run(receipt->kind)) ||
            *bl_map_put(&cited, &receipt->leaf, i) != i)
            continue;
        status = bl_receipt_write(snapshot, arena, receipt->index, self->appending->citations,
                                  &path, error);
        if (status == BL_OK)
            bl_json_put_text(arena, paths, NULL, path);
    }
    bl_map_free(&cited);
    return status;
}

/* With `log` NULL it reads the remote one, through the cache. */
static bl_status write_citations(appender *self, bl_log *log, const bl_import_result *result,
                                 bl_error *error) {
    if (!self->appending->citations || !took_effect(self, result))
        return BL_OK;
    cli_reading reading = {0};
    bl_status status = log ? bl_snapshot_open(log, BL_LATEST, &reading.snapshot, error)
                           : cli_open_snapshot(self->call, &reading, error);
    if (status == BL_OK)
        status = cite_each(self, &reading.snapshot, result, error);
    cli_close_reading(&reading);
    if (status != BL_OK)
        return bl_error_prefix(error, "the entries are logged, but --cite failed");
    return BL_OK;
}

static bl_status renew_standings(appender *self, bl_log *log, bl_signer *signer, cJSON **summary,
                                 bl_error *error) {
    bl_standings standings;
    bl_change change = bl_standings_change(&standings);
    bl_outcome outcome = {0};
    bl_status status = bl_log_write(log, signer, &change, &outcome, error);
    if (status != BL_OK) {
        bl_buf_free(&outcome.note);
        return bl_error_prefix(error, "the entries are stored, but --standings failed");
    }
    bl_buf_free(&self->outcome.note);
    self->outcome.tree = outcome.tree;
    self->outcome.note = outcome.note;
    *summary = bl_standings_json(self->call->arena, &standings);
    return BL_OK;
}

static bl_status append_to(appender *self, bl_log *log, bl_signer *signer, bl_error *error) {
    BL_TRY(stage(self, log, error));
    bl_status status = bl_import_commit(&self->import, 1, signer, cli_flag(self->call, "dry-run"),
                                        &self->outcome, error);
    const bl_import_result *result = bl_import_result_of(self->import);
    cJSON *standings = NULL;
    if (status == BL_OK && self->appending->standings && took_effect(self, result))
        status = renew_standings(self, log, signer, &standings, error);
    if (status == BL_OK || self->outcome.committed)
        describe(self, result);
    if (standings)
        bl_json_put(self->call->result, "standings", standings);
    BL_TRY(cli_conclude(status, &self->outcome, error));
    BL_TRY(write_citations(self, log, result, error));
    return show_refusals(self->call, result, self->options.keep_going, error);
}

static bl_status append_here(appender *self, bl_error *error) {
    cli_writing writing;
    bool sign = !cli_flag(self->call, "dry-run") && !cli_flag(self->call, "no-sign");
    bl_status status = cli_open_writing(self->call, sign, &writing, error);
    if (status == BL_OK)
        status = append_to(self, writing.log, writing.signer, error);
    bl_import_free(self->import);
    cli_close_writing(&writing);
    return status;
}

/* A server's word on what it would do proves nothing, so a dry run is tried on the cache. */
static bl_status rehearse_there(appender *self, bl_error *error) {
    cli_reading reading;
    bl_status status = cli_open_log(self->call, CLI_CACHED, &reading, error);
    if (status == BL_OK)
        status = append_to(self, reading.log, NULL, error);
    bl_import_free(self->import);
    cli_close_reading(&reading);
    return status;
}

static bl_status send_to(appender *self, cli_sending *sending, bl_error *error) {
    BL_TRY(stage(self, NULL, error));
    BL_TRY(cli_send(sending, self->import, &self->options, &self->outcome, error));
    describe(self, &sending->result);
    BL_TRY(write_citations(self, NULL, &sending->result, error));
    return show_refusals(self->call, &sending->result, self->options.keep_going, error);
}

static bl_status append_there(appender *self, bl_error *error) {
    cli_sending sending;
    BL_TRY(cli_open_sending(self->call, &sending, error));
    bl_status status = send_to(self, &sending, error);
    bl_buf_free(&self->outcome.note);
    bl_import_free(self->import);
    cli_close_sending(&sending);
    return status;
}

bl_status cli_append(cli_call *call, const cli_appending *appending, bl_error *error) {
    appender self = {.call = call, .appending = appending, .options = appending->options};
    self.options.submitter = SUBMITTER;
    self.options.receipts = appending->citations != NULL;
    if (!bl_is_url(call->log))
        return append_here(&self, error);
    if (appending->standings || cli_flag(call, "no-sign") || cli_flag(call, "witness-policy") ||
        cli_flag(call, "published"))
        return cli_usage(error, "a server signs for itself, so --standings, --no-sign, "
                                "--witness-policy and --published need the log's folder");
    return (cli_flag(call, "dry-run") ? rehearse_there : append_there)(&self, error);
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
    built one = {.call = call, .manifest = manifest};
    return cli_append(
        call,
        &(cli_appending){.options = {.maintainer = true}, .stage = stage_manifest, .context = &one},
        error);
}
