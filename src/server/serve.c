#include "server/serve.h"

#include "base/file.h"
#include "log/settings.h"
#include "server/api.h"
#include "server/auto_publish.h"
#include "server/submit.h"
#include "web/form.h"

#define ENTRIES_MAX ((size_t)32 << 20)
#define FORM_MAX ((size_t)64 << 10)

const bl_route bl_serve_routes[] = {
    {"GET", "/checkpoint", BL_QUEUE_FILES, bl_get_file},
    {"GET", "/tile/{path...}", BL_QUEUE_FILES, bl_get_file},
    {"GET", "/checkpoints/", BL_QUEUE_FILES, bl_get_history},
    {"GET", "/checkpoints/{size}", BL_QUEUE_FILES, bl_get_file},
    {.method = "POST",
     .pattern = "/api/v1/entries",
     .queue = BL_QUEUE_INTAKE,
     .handle = bl_post_entries,
     .body_limit = ENTRIES_MAX,
     .admit = bl_admit_entries,
     .release = bl_submission_free},
    {.method = "GET",
     .pattern = "/api/v1/token",
     .queue = BL_QUEUE_NONE,
     .handle = bl_get_token,
     .body_limit = 0,
     .admit = bl_admit_token,
     .release = bl_submission_free},
    {"GET", "/api/v1/records", BL_QUEUE_QUERIES, bl_get_records},
    {"GET", "/api/v1/records/{ref}", BL_QUEUE_QUERIES, bl_get_record},
    {"GET", "/api/v1/records/{ref}/citation", BL_QUEUE_QUERIES, bl_get_citation},
    {"GET", "/api/v1/records/{ref}/proof", BL_QUEUE_QUERIES, bl_get_proof},
    {"GET", "/api/v1/records/{ref}/group", BL_QUEUE_QUERIES, bl_get_group},
    {"GET", "/api/v1/records/{ref}/comparison", BL_QUEUE_QUERIES, bl_get_comparison},
    {"GET", "/api/v1/consistency", BL_QUEUE_FILES, bl_get_consistency},
    {"GET", "/api/{path...}", BL_QUEUE_NONE, bl_get_nothing},
    {"GET", "/healthz", BL_QUEUE_FILES, bl_get_health},
    {"GET", "/metrics", BL_QUEUE_NONE, bl_get_metrics},
    {.method = "POST",
     .pattern = BL_WEB_FORM_PATH,
     .queue = BL_QUEUE_INTAKE,
     .handle = bl_post_form,
     .body_limit = FORM_MAX,
     .admit = NULL,
     .release = bl_submission_free},
    {"GET", "/{path...}", BL_QUEUE_QUERIES, bl_get_page},
    {0},
};

static bl_status open_for_writing(bl_serving *serving, bl_arena *arena,
                                  const bl_serve_options *options, const char *key_path,
                                  bl_error *error) {
    const char *tokens_path = bl_tokens_path(arena, key_path);
    bl_tokens tokens;
    BL_TRY(bl_tokens_read(arena, tokens_path, &tokens, error));
    BL_TRY(bl_writer_open(serving->log, options, serving->witnesses, &serving->writer, error));
    serving->auth = bl_auth_new(tokens_path);
    if (tokens.count == 0)
        options->tell("nobody can submit yet: `benchlog token add NAME` makes a token");
    return BL_OK;
}

/* Fills in from the log's settings what `options` leave open. */
static bl_status open_serving(bl_serving *serving, bl_arena *arena, bl_serve_options *options,
                              bl_error *error) {
    const char *key_path = bl_key_path(arena, options->folder, options->key_path);
    /* Whoever names a key or witnesses means to sign, and should hear if that cannot be. */
    bool keyed = options->key_path || options->witness_policy || bl_file_exists(key_path);
    bool writable = keyed && !options->read_only;
    bl_settings settings;
    BL_TRY(bl_log_open(options->folder, writable, &serving->log, error));
    BL_TRY(bl_log_settings(serving->log, arena, &settings, error));
    writable = writable && !settings.mirror;
    if (!options->witness_policy && writable)
        options->witness_policy = settings.witness_policy;
    if (!options->published)
        options->published = options->publish ? options->publish : settings.published;
    if (options->witness_policy) {
        bl_trust *witnesses = bl_arena_alloc(arena, 1, sizeof *witnesses);
        BL_TRY(bl_trust_load(arena, options->witness_policy, witnesses, error));
        serving->witnesses = witnesses;
    }
    if (writable)
        BL_TRY(open_for_writing(serving, arena, options, key_path, error));
    else if (settings.mirror)
        options->tell("read-only: the log is a mirror");
    else if (!options->read_only)
        options->tell(bl_arena_printf(arena, "read-only: there is no key at %s", key_path));
    return options->publish ? bl_auto_publish_open(serving->log, options, serving->witnesses,
                                                   &serving->auto_publish, error)
                            : BL_OK;
}

bl_status bl_serve(const bl_serve_options *options, const bl_httpd_options *httpd,
                   bl_error *error) {
    bl_arena arena = {0};
    bl_serving serving = {0};
    bl_serve_options filled = *options;
    bl_status status = open_serving(&serving, &arena, &filled, error);
    bl_service service = {.routes = bl_serve_routes,
                          .batch = serving.writer ? bl_submissions_commit : NULL,
                          .context = &serving};
    if (status == BL_OK)
        status = bl_httpd_run(httpd, &service, error);
    bl_auto_publish_close(serving.auto_publish);
    bl_writer_close(serving.writer);
    bl_auth_free(serving.auth);
    bl_log_close(serving.log);
    bl_arena_free(&arena);
    return status;
}
