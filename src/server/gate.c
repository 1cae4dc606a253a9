#include "server/gate.h"

#include "base/clock.h"
#include "base/map.h"

#include <inttypes.h>
#include <pthread.h>
#include <strings.h>
#include <sys/stat.h>

#define SECOND UINT64_C(1000000)
#define MINUTE (60 * SECOND)

struct bl_gate {
    const char *path;
    pthread_mutex_t mutex;
    bool loaded;
    struct stat about; /* of the file that was loaded */
    bl_arena arena;
    bl_tokens tokens;
    bl_map paid_until; /* from a token's hash to a time in microseconds */
};

bl_gate *bl_gate_new(const char *path) {
    bl_gate *gate = bl_alloc(1, sizeof *gate);
    *gate = (bl_gate){path, PTHREAD_MUTEX_INITIALIZER};
    return gate;
}

void bl_gate_free(bl_gate *gate) {
    if (!gate)
        return;
    bl_arena_free(&gate->arena);
    bl_map_free(&gate->paid_until);
    free(gate);
}

/* RFC 6750, 2.1. */
bl_slice bl_bearer_token(const bl_exchange *exchange) {
    bl_slice header = bl_str(exchange->authorization ? exchange->authorization : ""), scheme;
    if (!bl_take(&header, 7, &scheme) || strncasecmp(scheme.data, "Bearer ", scheme.size) != 0)
        return bl_str("");
    return header;
}

/* A file that cannot be read admits nobody. */
static bl_status refresh(bl_gate *gate, bl_error *error) {
    struct stat now = {0};
    (void)stat(gate->path, &now);
    if (gate->loaded && now.st_ino == gate->about.st_ino && now.st_size == gate->about.st_size &&
        memcmp(&now.st_ctim, &gate->about.st_ctim, sizeof now.st_ctim) == 0)
        return BL_OK;
    bl_arena_reset(&gate->arena);
    bl_status status = bl_tokens_read(&gate->arena, gate->path, &gate->tokens, error);
    gate->loaded = status == BL_OK;
    gate->about = now;
    return status;
}

/* Each submission books its share of a minute, and a token may book one minute ahead. */
static bl_status spend(bl_gate *gate, const bl_token *token, bl_answer *answer, bl_error *error) {
    uint64_t now = (uint64_t)(bl_clock_steady() * SECOND);
    uint64_t *paid_until = bl_map_put(&gate->paid_until, &token->hash, now);
    uint64_t until = BL_MAX(*paid_until, now) + MINUTE / token->grant.rate;
    if (until <= now + MINUTE) {
        *paid_until = until;
        return BL_OK;
    }
    answer->retry_after = (unsigned)((until - now - MINUTE + SECOND - 1) / SECOND);
    return bl_fail(error, BL_NO, "rate-limited",
                   "the token %s may submit %" PRIu64 " times a minute; try again in %u s",
                   token->grant.name, token->grant.rate, answer->retry_after);
}

static bl_grant copy_grant(bl_arena *arena, const bl_grant *grant) {
    size_t count = 0;
    while (grant->sources[count])
        count++;
    const char **sources = bl_arena_alloc(arena, count + 1, sizeof *sources);
    for (size_t i = 0; i < count; i++)
        sources[i] = bl_arena_copy(arena, bl_str(grant->sources[i]));
    return (bl_grant){bl_arena_copy(arena, bl_str(grant->name)), grant->maintainer, sources,
                      grant->rate};
}

static bl_status pass(bl_gate *gate, bl_exchange *exchange, bl_slice secret, bool counted,
                      bl_grant *grant, bl_error *error) {
    if (secret.size == 0)
        return bl_fail(
            error, BL_NO, "unauthorized",
            "this needs a token; the log's operator makes one with `benchlog token add`");
    BL_TRY(refresh(gate, error));
    const bl_token *token = bl_token_find(&gate->tokens, secret);
    if (!token)
        return bl_fail(error, BL_NO, "unauthorized",
                       "the token is not one of this log's, or was revoked");
    *grant = copy_grant(&exchange->arena, &token->grant);
    exchange->user = grant->name;
    return counted && grant->rate ? spend(gate, token, &exchange->answer, error) : BL_OK;
}

bl_status bl_gate_pass(bl_gate *gate, bl_exchange *exchange, bl_slice secret, bool counted,
                       bl_grant *grant, bl_error *error) {
    pthread_mutex_lock(&gate->mutex);
    bl_status status = pass(gate, exchange, bl_slice_trim(secret), counted, grant, error);
    pthread_mutex_unlock(&gate->mutex);
    return status;
}
