#include "witness/cosign.h"

#include "base/clock.h"
#include "base/text.h"
#include "log/settings.h"
#include "transport/http.h"
#include "transport/url.h"
#include "witness/add_checkpoint.h"

#include <math.h>

#define PATIENCE 10 /* seconds, at most */
#define ASKS_MAX 3  /* in one round */
#define QUOTE_MAX 160

/* Seconds past the quorum, once in a process. A witness that lags must not hide, merely by being
 * quicker, one that knows of a later head. */
#define GRACE 0.1

/* A request that is under way when its round ends goes on in the next, so that a slow witness
 * keeps up without being waited for. */
typedef struct {
    bl_request request; /* first, so that the two convert */
    const bl_party *party;
    const char *prefix;
    bl_buf url, body;
    bool busy, known;
    uint64_t size, offered; /* of the head that it holds, if known, and of the one sent to it */
    unsigned asks;          /* in this round */
    bl_error said;          /* why it does not count; BL_NO if it disputes the log's history */
} witness;

struct bl_cosigner {
    bl_arena arena;
    const char *path;
    bl_trust policy;
    bl_http *http;
    bl_guard guard;
    bool cleared; /* the witnesses know no head past `cleared_size` */
    uint64_t cleared_size;
    bl_error proven; /* BL_NO once a witness has shown a signed head that the log lacks */
    witness witnesses[BL_TRUST_MAX];
};

/* One checkpoint, put to every witness. */
typedef struct {
    bl_cosigner *cosigner;
    bl_snapshot *snapshot;
    bl_checkpoint checkpoint;
    uint64_t signed_size;
    bl_buf *lines;    /* for cosignatures; NULL if it is enough that a witness agrees */
    uint64_t counted; /* a bit for each witness */
} cosign_round;

static void count(cosign_round *round, const witness *who) {
    round->counted |= (uint64_t)1 << (who - round->cosigner->witnesses);
}

/* Posts the witness's `body`, or without a `method` gets `path`. */
static void start(const cosign_round *round, witness *who, const char *method, const char *path) {
    bl_request_free(&who->request);
    bl_buf_truncate(&who->url, 0);
    bl_buf_printf(&who->url, "%s%s", who->prefix, path);
    who->request = (bl_request){.method = method,
                                .url = who->url.data,
                                .body = bl_buf_slice(&who->body),
                                .limit = BL_NOTE_MAX,
                                .once = true,
                                .timeout = BL_MIN(bl_http_timeout(), PATIENCE)};
    who->busy = true;
    bl_http_start(round->cosigner->http, &who->request);
}

static bl_status send_checkpoint(const cosign_round *round, witness *who, bl_error *error) {
    uint64_t size = round->checkpoint.tree.size;
    uint64_t held = who->known ? who->size : round->snapshot->head.checkpoint.tree.size;
    bl_add_checkpoint body = {.old = BL_MIN(held, size), .checkpoint = round->checkpoint};
    BL_TRY(bl_consistency_prove(bl_store_tree(round->snapshot->txn), body.old, size, &body.proof,
                                error));
    bl_buf_truncate(&who->body, 0);
    bl_add_checkpoint_format(&who->body, &body);
    who->offered = size;
    who->asks++;
    start(round, who, "POST", BL_ADD_CHECKPOINT_PATH);
    return BL_OK;
}

/* A witness's word alone cannot stop the log. A head that the log's own key signed can. */
static void request_its_checkpoint(const cosign_round *round, witness *who) {
    bl_buf path = {0};
    bl_buf_printf(&path, "/%s/checkpoint", bl_origin_hash(round->checkpoint.origin).text);
    start(round, who, NULL, path.data);
    bl_buf_free(&path);
}

static bl_status check_its_checkpoint(cosign_round *round, witness *who, bl_error *error) {
    bl_arena arena = {0};
    bl_trust keys;
    bl_checkpoint shown;
    bl_tree ours = {0};
    bool genuine = bl_settings_trust(&arena, &round->snapshot->settings, &keys, error) == BL_OK &&
                   bl_checkpoint_parse(bl_buf_slice(&who->request.reply), &shown, error) == BL_OK &&
                   bl_trust_check(&keys, &shown, NULL, error) == BL_OK;
    bl_arena_free(&arena);
    if (!genuine)
        return BL_OK;
    bool within = shown.tree.size <= round->snapshot->size;
    if (within)
        BL_TRY(bl_tree_read(bl_store_tree(round->snapshot->txn), shown.tree.size, &ours, error));
    if (!within || !bl_hash_equal(&ours.root, &shown.tree.root)) {
        bl_error_set(&round->cosigner->proven, BL_NO, within ? BL_E_FORK : BL_E_ROLLBACK,
                     "the witness %s holds a checkpoint of size %s, signed by this log's key, that "
                     "this copy (%s entries) does not extend: it is an old or a second copy, and "
                     "must not sign; use the newest copy, or rebuild that with `benchlog mirror` "
                     "and `benchlog recover`",
                     who->party->name, bl_grouped(shown.tree.size).text,
                     bl_grouped(round->snapshot->size).text);
    } else if (!round->lines && shown.tree.size >= who->size) {
        count(round, who);
    }
    return BL_OK;
}

/* The reply may hold other lines too, which are passed over. */
static void take_cosignature(cosign_round *round, witness *who) {
    bl_checkpoint cosigned = round->checkpoint;
    cosigned.signatures = bl_buf_slice(&who->request.reply);
    bl_signature signature;
    if (bl_checkpoint_signature(&cosigned, &who->party->key, &signature, &who->said) != BL_OK ||
        !signature.present) {
        bl_error_set(&who->said, BL_TROUBLE, BL_E_SIGNATURE,
                     "its reply is not a cosignature by the key in the policy");
        return;
    }
    if (round->lines)
        bl_buf_add(round->lines, signature.line);
    count(round, who);
}

static void note_refusal(witness *who) {
    bl_slice reply = bl_slice_trim(bl_buf_slice(&who->request.reply));
    long code = who->request.code;
    if (code == 403 || code == 404)
        bl_error_set(&who->said, BL_TROUBLE, BL_E_HTTP,
                     "it does not know this log's %s (HTTP %ld); ask its operator to add the key",
                     code == 403 ? "key" : "origin", code);
    else
        bl_error_set(&who->said, BL_TROUBLE, BL_E_HTTP, "it answered HTTP %ld: %.*s", code,
                     BL_SLICE_ARGS(bl_text_cut(reply, QUOTE_MAX)));
}

/* `again` says whether to put this round's checkpoint to the witness next. */
static void read_reply(cosign_round *round, witness *who, bool *again) {
    long code = who->request.code;
    uint64_t size = who->offered;
    bool conflict =
        code == 409 && bl_decimal_parse(bl_slice_trim(bl_buf_slice(&who->request.reply)), &size);
    if (code == 200 || conflict) {
        who->known = true;
        who->size = size;
    }
    if (code == 422) {
        bl_error_set(&who->said, BL_NO, BL_E_FORK, "it has cosigned another history of this log");
        request_its_checkpoint(round, who);
    } else if (conflict && size > round->signed_size) {
        bl_error_set(&who->said, BL_NO, BL_E_ROLLBACK,
                     "it has cosigned size %s, and this signer remembers only %s",
                     bl_grouped(size).text, bl_grouped(round->signed_size).text);
        request_its_checkpoint(round, who);
    } else if (conflict && size > round->checkpoint.tree.size) {
        count(round, who); /* it holds a head of ours that missed its quorum */
    } else if (code == 200 && who->asks > 0) {
        take_cosignature(round, who);
    } else if (code != 200) {
        note_refusal(who);
        *again = *again || (conflict && who->asks < ASKS_MAX);
    }
}

static bl_status finish_request(cosign_round *round, witness *who, bl_error *error) {
    bool again = who->asks == 0, was_post = who->request.method != NULL;
    bl_error lost;
    who->busy = false;
    if (bl_http_finish(&who->request, &lost) != BL_OK) {
        if (was_post)
            bl_error_set(&who->said, BL_TROUBLE, lost.code, "%s", lost.message);
    } else if (was_post) {
        read_reply(round, who, &again);
    } else {
        BL_TRY(check_its_checkpoint(round, who, error));
    }
    return again && !who->busy ? send_checkpoint(round, who, error) : BL_OK;
}

static bl_status explain(const cosign_round *round, bl_error *error) {
    const bl_cosigner *cosigner = round->cosigner;
    const bl_error *dispute = NULL;
    bl_buf causes = {0};
    for (size_t i = 0; i < cosigner->policy.witness_count; i++) {
        const witness *who = &cosigner->witnesses[i];
        if (!who->prefix || round->counted >> i & 1)
            continue;
        bl_buf_printf(&causes, "%s%s: %s", causes.size ? "; " : "", who->party->name,
                      who->said.message);
        dispute = who->said.status == BL_NO ? &who->said : dispute;
    }
    bl_error_set(error, dispute ? BL_NO : BL_TROUBLE, dispute ? dispute->code : BL_E_QUORUM,
                 dispute ? "the witnesses of %s dispute this copy of the log (%s)"
                         : "the quorum of %s is not met (%s)",
                 cosigner->path, causes.data);
    bl_buf_free(&causes);
    return error->status;
}

static bl_status run_round(cosign_round *round, double grace, bl_error *error) {
    bl_cosigner *cosigner = round->cosigner;
    for (size_t i = 0; i < cosigner->policy.witness_count; i++) {
        witness *who = &cosigner->witnesses[i];
        who->asks = 0;
        if (who->prefix && !who->busy)
            BL_TRY(send_checkpoint(round, who, error));
    }
    /* A policy that needs no witness still gets those that answer. */
    bool optional = bl_trust_quorum_met(&cosigner->policy, 0);
    double end = INFINITY;
    while (cosigner->proven.status == BL_OK) {
        double now = bl_clock_steady();
        if (bl_trust_quorum_met(&cosigner->policy, round->counted))
            end = BL_MIN(end, now + (optional ? GRACE : grace));
        bl_request *ended = bl_http_next(cosigner->http, isinf(end) ? -1 : BL_MAX(end - now, 0));
        if (!ended)
            return isinf(end) ? explain(round, error) : BL_OK;
        BL_TRY(finish_request(round, (witness *)ended, error));
    }
    *error = cosigner->proven;
    return BL_NO;
}

static bl_status check_policy(const bl_cosigner *cosigner, const bl_trust *keys, bl_error *error) {
    const bl_trust *policy = &cosigner->policy;
    bool listed = policy->log_count == 0;
    for (size_t i = 0; i < keys->log_count; i++) {
        const bl_vkey *key = &keys->logs[i].key;
        const bl_party *twin = bl_party_find(policy->witnesses, policy->witness_count, key);
        if (twin)
            return bl_fail(error, BL_NO, BL_E_TRUST,
                           "%s: the witness %s has the log's own key, so it would prove nothing",
                           cosigner->path, twin->name);
        listed = listed || bl_party_find(policy->logs, policy->log_count, key);
    }
    if (!listed)
        return bl_fail(error, BL_NO, BL_E_TRUST, "%s: no `log` line has this log's key, %s",
                       cosigner->path, keys->logs[0].key.name);
    return BL_OK;
}

/* Offers the head that is already stored, which gives nothing away, and hears who knows more. */
static bl_status before(void *context, bl_snapshot *snapshot, uint64_t signed_size,
                        bl_error *error) {
    bl_cosigner *cosigner = context;
    if (cosigner->cleared && signed_size >= cosigner->cleared_size &&
        cosigner->proven.status == BL_OK)
        return BL_OK;
    bl_trust keys;
    BL_TRY(bl_settings_trust(&snapshot->arena, &snapshot->settings, &keys, error));
    BL_TRY(check_policy(cosigner, &keys, error));
    cosign_round round = {.cosigner = cosigner,
                          .snapshot = snapshot,
                          .checkpoint = snapshot->head.checkpoint,
                          .signed_size = signed_size};
    BL_TRY(run_round(&round, GRACE, error));
    cosigner->cleared = true;
    return BL_OK;
}

static bl_status after(void *context, bl_snapshot *snapshot, bl_buf *note, bl_error *error) {
    bl_cosigner *cosigner = context;
    bl_buf lines = {0};
    cosign_round round = {
        .cosigner = cosigner, .snapshot = snapshot, .signed_size = snapshot->size, .lines = &lines};
    cosigner->cleared_size = snapshot->size;
    BL_TRY(bl_checkpoint_parse(bl_buf_slice(note), &round.checkpoint, error));
    bl_status status = run_round(&round, 0, error);
    cosigner->cleared = status != BL_NO;
    bl_buf_add(note, bl_buf_slice(&lines));
    bl_buf_free(&lines);
    return status;
}

static bl_status load(bl_cosigner *cosigner, bl_error *error) {
    BL_TRY(bl_trust_load(&cosigner->arena, cosigner->path, &cosigner->policy, error));
    uint64_t reachable = 0;
    for (size_t i = 0; i < cosigner->policy.witness_count; i++) {
        const bl_party *party = &cosigner->policy.witnesses[i];
        cosigner->witnesses[i].party = party;
        if (!party->url || !bl_is_url(party->url))
            continue;
        bl_slice prefix = bl_str(party->url);
        prefix.size -= party->url[prefix.size - 1] == '/';
        cosigner->witnesses[i].prefix = bl_arena_copy(&cosigner->arena, prefix);
        reachable |= (uint64_t)1 << i;
    }
    if (!bl_trust_quorum_met(&cosigner->policy, reachable))
        return bl_fail(error, BL_USAGE, BL_E_TRUST,
                       "%s: the quorum needs a witness that has no http(s) URL; write its line as "
                       "`witness NAME KEY URL`",
                       cosigner->path);
    return BL_OK;
}

bl_status bl_cosigner_open(const char *policy, bl_cosigner **cosigner, bl_error *error) {
    *cosigner = bl_alloc(1, sizeof **cosigner);
    (*cosigner)->path = bl_arena_copy(&(*cosigner)->arena, bl_str(policy));
    (*cosigner)->http = bl_http_new();
    bl_status status = load(*cosigner, error);
    if (status != BL_OK) {
        bl_cosigner_close(*cosigner);
        *cosigner = NULL;
    }
    return status;
}

void bl_cosigner_close(bl_cosigner *cosigner) {
    if (!cosigner)
        return;
    for (size_t i = 0; i < BL_TRUST_MAX; i++) {
        bl_request_free(&cosigner->witnesses[i].request);
        bl_buf_free(&cosigner->witnesses[i].url);
        bl_buf_free(&cosigner->witnesses[i].body);
    }
    bl_http_free(cosigner->http);
    bl_arena_free(&cosigner->arena);
    free(cosigner);
}

const bl_guard *bl_cosigner_guard(bl_cosigner *cosigner, const bl_guard *next) {
    cosigner->guard =
        (bl_guard){.next = next, .before = before, .after = after, .context = cosigner};
    return &cosigner->guard;
}
