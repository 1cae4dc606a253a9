#include "net/submit.h"

#include "base/map.h"
#include "net/api.h"
#include "net/batch.h"

/* What is known of a digest that some record requires. */
enum { UNKNOWN, PRESENT, ABSENT };

typedef struct {
    bl_batch batch;
    bl_map required;
    bl_numbers waiting; /* positions in the input */
    size_t resumed;     /* how many of those have been sent */
    uint64_t position, sent, total;
} sender;

static bl_status note_required(void *context, const bl_staged *staged, bl_error *error) {
    sender *self = context;
    (void)error;
    for (size_t i = 0; i < staged->reference_count; i++)
        if (bl_role_required(staged->references[i].role))
            (void)bl_map_put(&self->required, &staged->references[i].digest, UNKNOWN);
    self->total++;
    return BL_OK;
}

/* The answer decides only the order of sending, so it needs no proof. */
static bl_status ask_about(sender *self, const bl_hash *digest, uint64_t *state, bl_error *error) {
    bl_arena arena = {0};
    const cJSON *reply = NULL;
    bl_status status = bl_api_record(self->batch.remote->site, &arena, bl_digest_text(digest).text,
                                     "proof", &reply, error);
    *state = reply ? PRESENT : ABSENT;
    bl_arena_free(&arena);
    return status;
}

static bl_status enqueue(sender *self, const bl_staged *staged, bl_error *error) {
    uint64_t *state = bl_map_get(&self->required, &staged->derived.digest);
    if (state)
        *state = PRESENT;
    if (self->batch.submission->progress)
        self->batch.submission->progress(self->sent++, self->total);
    return bl_batch_add(&self->batch, staged) ? bl_batch_send(&self->batch, error) : BL_OK;
}

/* A record waits for the end unless all that it requires is logged or has gone before it. */
static bl_status send_if_ready(void *context, const bl_staged *staged, bl_error *error) {
    sender *self = context;
    uint64_t position = self->position++;
    for (size_t i = 0; i < staged->reference_count; i++) {
        const bl_reference *reference = &staged->references[i];
        if (!bl_role_required(reference->role))
            continue;
        uint64_t *state = bl_map_put(&self->required, &reference->digest, UNKNOWN);
        if (*state == UNKNOWN)
            BL_TRY(ask_about(self, &reference->digest, state, error));
        if (*state == ABSENT) {
            *BL_PUSH(&self->waiting) = position;
            return BL_OK;
        }
    }
    return enqueue(self, staged, error);
}

static bl_status send_if_waiting(void *context, const bl_staged *staged, bl_error *error) {
    sender *self = context;
    uint64_t position = self->position++;
    if (self->resumed == self->waiting.count || self->waiting.items[self->resumed] != position)
        return BL_OK;
    self->resumed++;
    return enqueue(self, staged, error);
}

static bl_status send_all(sender *self, bl_import *import, bl_error *error) {
    BL_TRY(bl_import_each(import, note_required, self, error));
    BL_TRY(bl_import_each(import, send_if_ready, self, error));
    self->position = 0;
    if (self->waiting.count > 0)
        BL_TRY(bl_import_each(import, send_if_waiting, self, error));
    return bl_batch_send(&self->batch, error);
}

static void start_result(bl_import_result *result, const bl_import_result *staged) {
    result->rejected = staged->rejected;
    result->problems.limit = staged->problems.limit;
    for (const bl_problem *problem = staged->problems.first; problem; problem = problem->next)
        bl_problems_add(&result->problems, problem->code, "%s", problem->message);
    result->problems.count = staged->problems.count;
}

bl_status bl_submit(bl_remote *remote, const bl_submission *submission, bl_import *import,
                    bl_import_result *result, bl_outcome *outcome, bl_error *error) {
    start_result(result, bl_import_outcome(import));
    BL_TRY(bl_remote_update(remote, NULL, error));
    sender self = {{remote, submission, result}};
    bl_status status = BL_OK;
    if (result->problems.count == 0 || submission->keep_going)
        status = send_all(&self, import, error);
    if (status == BL_OK) {
        outcome->tree = remote->head.tree;
        bl_buf_add(&outcome->note, remote->head.note);
    }
    outcome->committed = result->added > 0;
    bl_batch_free(&self.batch);
    bl_map_free(&self.required);
    free(self.waiting.items);
    return status;
}
