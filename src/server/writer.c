#include "server/writer.h"

#include "base/clock.h"
#include "base/file.h"
#include "httpd/metrics.h"
#include "import/commit.h"
#include "log/settings.h"
#include "log/signer_state.h"
#include "publish/guards.h"
#include "server/job_status.h"

#include <math.h>

#define RETRY_SECONDS 2.0

struct bl_writer {
    bl_log *log;
    const bl_trust *witnesses; /* or NULL */
    bl_signer *signer;
    bl_guards guards;
    bl_guard published;  /* the copy's own, until it has passed once */
    double refresh, due; /* either may be INFINITY */
    bl_job_status job_status;
    atomic_uint_fast64_t commits, submissions;
};

static void record(bl_writer *writer, bl_status status, const bl_error *error) {
    writer->due = bl_clock_steady() + (status == BL_OK ? writer->refresh : RETRY_SECONDS);
    bl_job_status_update(&writer->job_status, status, error);
}

bool bl_note_witnessed(const bl_trust *witnesses, bl_slice note) {
    bl_checkpoint checkpoint;
    bl_error error;
    uint64_t present = 0;
    if (!witnesses)
        return true;
    if (bl_checkpoint_parse(note, &checkpoint, &error) != BL_OK)
        return false;
    for (size_t i = 0; i < witnesses->witness_count; i++) {
        bl_signature signature;
        if (bl_checkpoint_signature(&checkpoint, &witnesses->witnesses[i].key, &signature,
                                    &error) == BL_OK)
            present |= (uint64_t)signature.present << i;
    }
    return bl_trust_quorum_met(witnesses, present);
}

static bool lacks_quorum(const bl_writer *writer) {
    if (!writer->witnesses || writer->job_status.failing)
        return false;
    bl_snapshot snapshot;
    bl_error error;
    bool lacks = bl_snapshot_open(writer->log, BL_LATEST, &snapshot, &error) != BL_OK ||
                 !bl_note_witnessed(writer->witnesses, snapshot.head.checkpoint.note);
    bl_snapshot_close(&snapshot);
    return lacks;
}

static bl_status sign_again(bl_writer *writer, bl_outcome *outcome, bl_error *error) {
    bl_buf_free(&outcome->note);
    bl_status status = bl_log_write(writer->log, writer->signer, NULL, outcome, error);
    record(writer, status, error);
    return status;
}

void bl_writer_renew(bl_writer *writer, bool idle) {
    if (bl_clock_steady() < writer->due && !(idle && lacks_quorum(writer)))
        return;
    bl_outcome outcome = {0};
    bl_error error;
    (void)sign_again(writer, &outcome, &error);
    bl_buf_free(&outcome.note);
}

/* One look is enough to find a restored log. A look before every commit would make each wait for
 * the destination, and stop them all when it is down. */
static bl_status check_published(void *context, bl_snapshot *snapshot, uint64_t signed_size,
                                 bl_error *error) {
    bl_guard *published = context;
    if (published->before)
        BL_TRY(published->before(published->context, snapshot, signed_size, error));
    published->before = NULL;
    return BL_OK;
}

static bl_status check_state(bl_log *log, const char *key_path, bl_error *error) {
    bl_arena arena = {0};
    bl_txn *txn = NULL;
    uint64_t size = 0;
    int lock = -1;
    bl_status status = bl_log_lock(log, &lock, error);
    if (status == BL_OK)
        status = bl_txn_open(bl_log_store(log), false, &txn, error);
    if (status == BL_OK)
        status = bl_signer_state_check_file(bl_key_path(&arena, bl_log_folder(log), key_path), txn,
                                            &size, error);
    bl_txn_close(txn);
    bl_file_close(&lock);
    bl_arena_free(&arena);
    return status;
}

static bl_status open_signer(bl_writer *writer, const bl_serve_options *options, bl_error *error) {
    bl_guards *guards = &writer->guards;
    bl_settings named = {.witness_policy = options->witness_policy,
                         .published = options->published};
    BL_TRY(bl_guards_open(&named, guards, error));
    /* The copy that this server keeps may be empty yet. */
    bool own = options->publish && strcmp(options->publish, options->published) == 0;
    writer->published = own ? bl_publisher_guard(guards->publisher) : guards->published;
    guards->published = (bl_guard){.before = check_published, .context = &writer->published};
    return bl_signer_open(writer->log, options->key_path, guards->first, &writer->signer, error);
}

bl_status bl_writer_open(bl_log *log, const bl_serve_options *options, const bl_trust *witnesses,
                         bl_writer **opened, bl_error *error) {
    bl_writer *writer = bl_alloc(1, sizeof *writer);
    *writer = (bl_writer){.log = log,
                          .witnesses = witnesses,
                          .refresh = witnesses ? options->refresh : INFINITY,
                          .job_status = {.job = "signing", .tell = options->tell}};
    *opened = NULL;
    bl_status status = open_signer(writer, options, error);
    if (status != BL_OK) {
        bl_writer_close(writer);
        return status;
    }
    *opened = writer;
    if (witnesses)
        bl_writer_renew(writer, false);
    else
        record(writer, check_state(log, options->key_path, error), error);
    return BL_OK;
}

void bl_writer_close(bl_writer *writer) {
    if (!writer)
        return;
    bl_signer_close(writer->signer);
    bl_guards_close(&writer->guards);
    free(writer);
}

bl_status bl_writer_commit(bl_writer *writer, bl_import *const *imports, size_t count, bool dry_run,
                           bl_outcome *outcome, bl_error *error) {
    uint64_t added = 0;
    bl_status status = bl_import_commit(imports, count, writer->signer, dry_run, outcome, error);
    for (size_t i = 0; i < count && !dry_run; i++)
        added += bl_import_result_of(imports[i])->added;
    /* A commit that adds nothing signs nothing, so it puts off no renewal. */
    if (!dry_run && (added > 0 || status != BL_OK))
        record(writer, status, error);
    else if (!dry_run && !bl_note_witnessed(writer->witnesses, bl_buf_slice(&outcome->note)))
        status = sign_again(writer, outcome, error);
    writer->commits += !dry_run;
    writer->submissions += dry_run ? 0 : count;
    return status == BL_OK ? BL_OK : (error->status = BL_TROUBLE);
}

void bl_writer_metrics(const bl_writer *writer, bl_buf *page) {
    bl_metric_write(page, "submissions_total", "Submissions that reached the writer.",
                    writer->submissions);
    bl_metric_write(page, "commits_total", "Batches that they were committed in.", writer->commits);
    bl_metric_write(page, "signing_failing", "1 if the last attempt to sign failed.",
                    writer->job_status.failing);
}
