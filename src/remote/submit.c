#include "remote/submit.h"

#include "base/map.h"
#include "remote/api.h"
#include "remote/batch.h"

/* What is known of a digest that some record awaits. */
enum { UNKNOWN, PRESENT, ABSENT };

typedef struct {
    bl_batch batch;
    bl_map awaited;
    bl_numbers waiting; /* positions in the input: of this round, then kept for the next */
    size_t next, kept;  /* in `waiting` */
    bool last_round;    /* what is awaited will not come, so the server may refuse it */
    uint64_t position, sent, total;
} sender;

static bl_status note_awaited(void *context, const bl_staged *staged, bl_error *error) {
    sender *self = context;
    (void)error;
    for (size_t i = 0; i < staged->reference_count; i++)
        if (bl_reference_awaited(&staged->references[i]))
            (void)bl_map_put(&self->awaited, &staged->references[i].digest, UNKNOWN);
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

/* Whether all that the record awaits is logged or has gone before it. */
static bl_status is_ready(sender *self, const bl_staged *staged, bool *ready, bl_error *error) {
    *ready = true;
    for (size_t i = 0; *ready && i < staged->reference_count; i++) {
        const bl_reference *reference = &staged->references[i];
        if (!bl_reference_awaited(reference))
            continue;
        uint64_t *state = bl_map_put(&self->awaited, &reference->digest, UNKNOWN);
        if (*state == UNKNOWN)
            BL_TRY(ask_about(self, &reference->digest, state, error));
        *ready = *state == PRESENT;
    }
    return BL_OK;
}

static bl_status enqueue(sender *self, const bl_staged *staged, bl_error *error) {
    uint64_t *state = bl_map_get(&self->awaited, &staged->derived.digest);
    if (state)
        *state = PRESENT;
    if (self->batch.submission->progress)
        self->batch.submission->progress(self->sent++, self->total);
    return bl_batch_add(&self->batch, staged) ? bl_batch_send(&self->batch, error) : BL_OK;
}

static bl_status offer_first(void *context, const bl_staged *staged, bl_error *error) {
    sender *self = context;
    uint64_t position = self->position++;
    bool ready = false;
    BL_TRY(is_ready(self, staged, &ready, error));
    if (ready)
        return enqueue(self, staged, error);
    *BL_PUSH(&self->waiting) = position;
    return BL_OK;
}

static bl_status offer_again(void *context, const bl_staged *staged, bl_error *error) {
    sender *self = context;
    uint64_t position = self->position++;
    bool ready = false;
    if (self->next == self->waiting.count || self->waiting.items[self->next] != position)
        return BL_OK;
    self->next++;
    BL_TRY(is_ready(self, staged, &ready, error));
    if (ready || self->last_round)
        return enqueue(self, staged, error);
    self->waiting.items[self->kept++] = position;
    return BL_OK;
}

static bl_status send_all(sender *self, bl_import *import, bl_error *error) {
    BL_TRY(bl_import_each(import, note_awaited, self, error));
    self->batch.receipts = bl_import_has_receipts(import);
    BL_TRY(bl_import_each(import, offer_first, self, error));
    while (self->waiting.count > 0) {
        self->position = self->next = self->kept = 0;
        BL_TRY(bl_import_each(import, offer_again, self, error));
        self->last_round = self->kept == self->waiting.count;
        self->waiting.count = self->kept;
    }
    return bl_batch_send(&self->batch, error);
}

static void start_result(bl_import_result *result, const bl_import_result *staged) {
    result->rejected = staged->rejected;
    result->problems.limit = staged->problems.limit;
    bl_problems_add_all(&result->problems, &staged->problems);
    result->warnings.limit = staged->warnings.limit;
    bl_problems_add_all(&result->warnings, &staged->warnings);
}

bl_status bl_submit(bl_remote *remote, const bl_submission *submission, bl_import *import,
                    bl_import_result *result, bl_standings *standings, bl_outcome *outcome,
                    bl_error *error) {
    start_result(result, bl_import_result_of(import));
    BL_TRY(bl_remote_update(remote, NULL, error));
    sender self = {
        .batch = {
            .remote = remote, .submission = submission, .result = result, .standings = standings}};
    bl_status status = BL_OK;
    if (!bl_import_refused(import))
        status = send_all(&self, import, error);
    if (status == BL_OK && result->rejected == 0 &&
        result->added + result->duplicates != self.total)
        status = bl_fail(error, BL_NO, BL_E_NOT_INCLUDED, "%s did not account for every record",
                         bl_site_name(remote->site));
    if (status == BL_OK) {
        outcome->tree = remote->head.tree;
        bl_buf_add(&outcome->note, remote->head.note);
    }
    outcome->committed = result->added > 0;
    bl_batch_free(&self.batch);
    bl_map_free(&self.awaited);
    free(self.waiting.items);
    return status;
}
