#include "web/memo.h"

#include <pthread.h>

/* From this size on, an answer lasts until the log has grown by one part in LAG_PARTS. So keeping
 * it costs the same for each new entry, however large the log is. */
#define LARGE 100000
#define LAG_PARTS 256

typedef struct {
    bl_search_query *query;
    uint64_t limit, size;
    bl_arena arena;
    const cJSON *answer; /* or NULL */
} kept_answer;

struct bl_memo {
    pthread_mutex_t lock; /* held while an answer is made, so that it is made once */
    BL_VECTOR(kept_answer) answers;
};

bl_memo *bl_memo_new(void) {
    bl_memo *memo = bl_alloc(1, sizeof *memo);
    pthread_mutex_init(&memo->lock, NULL);
    return memo;
}

void bl_memo_free(bl_memo *memo) {
    for (size_t i = 0; i < memo->answers.count; i++)
        bl_arena_free(&memo->answers.items[i].arena);
    free(memo->answers.items);
    pthread_mutex_destroy(&memo->lock);
    free(memo);
}

static kept_answer *place_of(bl_memo *memo, bl_search_query *query, uint64_t limit) {
    for (size_t i = 0; i < memo->answers.count; i++)
        if (memo->answers.items[i].query == query && memo->answers.items[i].limit == limit)
            return &memo->answers.items[i];
    kept_answer *added = BL_PUSH(&memo->answers);
    *added = (kept_answer){.query = query, .limit = limit};
    return added;
}

static bl_status recall(bl_page_context *context, kept_answer *kept, cJSON **answer,
                        bl_error *error) {
    uint64_t size = context->snapshot->size, lag = size < LARGE ? 0 : size / LAG_PARTS;
    if (kept->answer && kept->size <= size && size - kept->size <= lag) {
        *answer = bl_json_copy(context->arena, kept->answer);
        return BL_OK;
    }
    BL_TRY(bl_page_ask(context, kept->query, (bl_filter){.limit = kept->limit}, answer, error));
    bl_arena_reset(&kept->arena);
    kept->answer = bl_json_copy(&kept->arena, *answer);
    kept->size = size;
    return BL_OK;
}

bl_status bl_page_recall(bl_page_context *context, bl_search_query *query, uint64_t limit,
                         cJSON **answer, bl_error *error) {
    bl_memo *memo = context->request->memo;
    if (!memo)
        return bl_page_ask(context, query, (bl_filter){.limit = limit}, answer, error);
    pthread_mutex_lock(&memo->lock);
    bl_status status = recall(context, place_of(memo, query, limit), answer, error);
    pthread_mutex_unlock(&memo->lock);
    return status;
}
