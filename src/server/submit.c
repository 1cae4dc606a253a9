/* Submissions, by the API or a page's form. Each is staged in a queue; the writer then commits all
 * that are waiting at once. */
#include "server/submit.h"

#include "base/clock.h"
#include "httpd/target.h"
#include "import/read_input.h"
#include "web/form.h"

typedef struct {
    bl_grant grant;
    bl_import_options options;
    bl_import *import;
    bool dry_run;
    const cJSON *form; /* the fields of one, else NULL */
    bl_error refusal;  /* to show above them */
} submission;

static submission *begin(bl_exchange *exchange) {
    return exchange->state = bl_arena_alloc(&exchange->arena, 1, sizeof(submission));
}

void bl_submission_free(void *state) {
    bl_import_free(((submission *)state)->import);
}

/* `counted` is as for bl_auth_check. */
static bl_status authorise(const bl_serving *serving, bl_exchange *exchange, bl_slice secret,
                           bool counted, bl_error *error) {
    submission *job = exchange->state;
    if (!serving->writer)
        return bl_fail(error, BL_NO, BL_E_READ_ONLY,
                       "this server is read-only; submit to the one that holds the log's key");
    BL_TRY(bl_auth_check(serving->auth, exchange, secret, counted, &job->grant, error));
    job->options = (bl_import_options){
        .submitter = job->grant.name,
        .author = job->grant.name,
        .maintainer = job->grant.maintainer,
        .strict = !job->grant.maintainer,
        .sources = job->grant.maintainer ? NULL : job->grant.sources,
        .size_limit = exchange->route->body_limit,
        .receipts = true,
    };
    return BL_OK;
}

bl_status bl_admit_token(void *context, bl_exchange *exchange, bl_error *error) {
    begin(exchange);
    return authorise(context, exchange, bl_bearer_token(exchange), false, error);
}

bl_status bl_get_token(void *context, bl_exchange *exchange, bl_error *error) {
    (void)context, (void)error;
    const submission *job = exchange->state;
    bl_answer_json(exchange, 200, bl_grant_json(&exchange->arena, &job->grant));
    return BL_OK;
}

/* A parameter can turn a switch on, and never off. */
static bl_status read_switch(const bl_exchange *exchange, const char *name, bool *on,
                             bl_error *error) {
    const char *text = bl_parameter(exchange, name);
    if (!text || strcmp(text, "0") == 0 || strcmp(text, "false") == 0)
        return BL_OK;
    if (*text && strcmp(text, "1") != 0 && strcmp(text, "true") != 0)
        return bl_fail(error, BL_USAGE, BL_E_PARAMETER, "%s: \"%s\" is neither 1 nor 0", name,
                       text);
    *on = true;
    return BL_OK;
}

bl_status bl_admit_entries(void *context, bl_exchange *exchange, bl_error *error) {
    submission *job = begin(exchange);
    BL_TRY(authorise(context, exchange, bl_bearer_token(exchange), true, error));
    BL_TRY(bl_parameters_check(exchange, "dry-run keep-going name strict", error));
    BL_TRY(read_switch(exchange, "strict", &job->options.strict, error));
    BL_TRY(read_switch(exchange, "keep-going", &job->options.keep_going, error));
    return read_switch(exchange, "dry-run", &job->dry_run, error);
}

/* A request that a limit stopped is refused even under keep-going: its start is not what its sender
 * meant. */
static bl_status check_whole(const bl_import *import, bl_error *error) {
    const bl_error *ending = &bl_import_result_of(import)->ending;
    if (!bl_error_is(ending, BL_E_TOO_LARGE) && !bl_error_is(ending, BL_E_LIMIT))
        return BL_OK;
    *error = *ending;
    return ending->status;
}

bl_status bl_post_entries(void *context, bl_exchange *exchange, bl_error *error) {
    const bl_serving *serving = context;
    submission *job = exchange->state;
    const char *name = bl_parameter(exchange, "name");
    bl_source source = bl_source_open_bytes(name ? name : "request", bl_buf_slice(&exchange->body));
    job->import = bl_import_new(serving->log, &job->options);
    bl_status status = bl_import_read(job->import, &source, error);
    bl_source_close(&source);
    bl_buf_free(&exchange->body);
    if (status == BL_OK)
        status = check_whole(job->import, error);
    exchange->batched = status == BL_OK;
    return status;
}

static bl_status stage_form(const bl_serving *serving, bl_exchange *exchange, bl_error *error) {
    submission *job = exchange->state;
    bl_page_request request = bl_page_request_of(serving, exchange, job->form);
    const char *secret = bl_json_text(job->form, BL_WEB_FORM_TOKEN);
    cJSON *manifest = NULL;
    BL_TRY(authorise(serving, exchange, bl_str(secret ? secret : ""), true, error));
    BL_TRY(bl_web_form_manifest(&exchange->arena, &request, job->grant.name, bl_clock_now(),
                                &manifest, error));
    job->import = bl_import_new(serving->log, &job->options);
    return bl_import_add(job->import, &exchange->arena, manifest, "form", error);
}

static bl_status show_refused_form(const bl_serving *serving, bl_snapshot *snapshot,
                                   bl_exchange *exchange, bl_error *error) {
    (void)error;
    const submission *job = exchange->state;
    bl_page_request request = bl_page_request_of(serving, exchange, job->form);
    bl_page page = bl_web_form_refused(snapshot, &exchange->arena, &request,
                                       bl_status_code(&job->refusal), job->refusal.message);
    bl_answer_page(exchange, &page);
    return BL_OK;
}

bl_status bl_post_form(void *context, bl_exchange *exchange, bl_error *error) {
    submission *job = begin(exchange);
    BL_TRY(bl_fields_read(&exchange->arena, bl_buf_slice(&exchange->body), &job->form, error));
    exchange->batched = stage_form(context, exchange, &job->refusal) == BL_OK;
    if (exchange->batched)
        return BL_OK;
    return bl_serving_read(context, BL_LATEST, show_refused_form, exchange, error);
}

/* On the writer's thread from here on. */

static void answer_form(const bl_serving *serving, bl_exchange *exchange, bool accepted) {
    const submission *job = exchange->state;
    bl_error error;
    if (accepted) {
        bl_page_request request = bl_page_request_of(serving, exchange, job->form);
        bl_page page = bl_web_form_accepted(&exchange->arena, &request);
        bl_answer_page(exchange, &page);
    } else if (bl_serving_read(serving, BL_LATEST, show_refused_form, exchange, &error) != BL_OK) {
        bl_answer_error(exchange, &error, NULL);
    }
}

/* `failure` is the commit's, or NULL. */
static void answer(const bl_serving *serving, bl_exchange *exchange, const bl_outcome *outcome,
                   const bl_error *failure) {
    submission *job = exchange->state;
    const bl_import_result *result = bl_import_result_of(job->import);
    bool partly = job->options.keep_going && result->added + result->duplicates > 0;
    bool accepted = !failure && (bl_import_status(job->import, &job->refusal) == BL_OK || partly);
    if (failure)
        job->refusal = *failure;
    if (job->form) {
        answer_form(serving, exchange, accepted);
        return;
    }
    cJSON *reply = failure ? NULL : bl_import_json(&exchange->arena, result, outcome);
    if (accepted)
        bl_answer_json(exchange, 200, reply);
    else
        bl_answer_error(exchange, &job->refusal, reply);
}

static void commit(const bl_serving *serving, bl_exchange *const *batch, size_t count,
                   bool dry_run) {
    bl_import **imports = bl_alloc(count, sizeof(bl_import *));
    for (size_t i = 0; i < count; i++)
        imports[i] = ((submission *)batch[i]->state)->import;
    bl_outcome outcome = {0};
    bl_error error;
    bl_status status = bl_writer_commit(serving->writer, imports, count, dry_run, &outcome, &error);
    for (size_t i = 0; i < count; i++)
        answer(serving, batch[i], &outcome, status == BL_OK ? NULL : &error);
    bl_buf_free(&outcome.note);
    free(imports);
}

void bl_submissions_commit(void *context, bl_exchange *first) {
    const bl_serving *serving = context;
    BL_VECTOR(bl_exchange *) together = {0};
    for (bl_exchange *exchange = first; exchange; exchange = exchange->next)
        if (((submission *)exchange->state)->dry_run)
            commit(serving, &exchange, 1, true);
        else
            *BL_PUSH(&together) = exchange;
    if (together.count > 0)
        commit(serving, together.items, together.count, false);
    free(together.items);
    bl_writer_renew(serving->writer, first == NULL);
}
