#include "standings/standings.h"

#include "store/derive.h"
#include "store/facts.h"
#include "store/find.h"

#define SUBMITTER "the log"

/* The search for the latest goes back by this many entries, and then by 16 times more each time. */
#define FIRST_STEP 256

static bl_status find_in(bl_snapshot *snapshot, bl_arena *arena, bl_range range, bl_policy least,
                         bl_logged *entry, bool *found, bl_error *error) {
    bl_numbers indexes = {0};
    bl_hash key = bl_kind_key(BL_KIND_STANDINGS);
    bl_status status = bl_store_candidates(snapshot->txn, BL_BY_KIND, &key, range, &indexes, error);
    while (status == BL_OK && !*found && indexes.count > 0) {
        bl_standings_spec spec;
        entry->index = indexes.items[--indexes.count];
        status = bl_snapshot_record(snapshot, arena, entry->index, &entry->record, error);
        *found =
            status == BL_OK && bl_standings_parse(&entry->record, &spec) && spec.policy >= least;
    }
    free(indexes.items);
    return status;
}

/* The latest Standings whose policy is `least` or a later one that this version knows. */
static bl_status find_latest(bl_snapshot *snapshot, bl_arena *arena, bl_policy least,
                             const bl_logged **latest, bl_error *error) {
    bl_logged *entry = bl_arena_alloc(arena, 1, sizeof *entry);
    bool found = false;
    *latest = NULL;
    for (uint64_t to = snapshot->size, step = FIRST_STEP; to > 0 && !found; step *= 16) {
        bl_range range = {.from = to - BL_MIN(to, step), .to = to};
        BL_TRY(find_in(snapshot, arena, range, least, entry, &found, error));
        to = range.from;
    }
    *latest = found ? entry : NULL;
    return BL_OK;
}

bl_status bl_standings_latest(bl_snapshot *snapshot, bl_arena *arena, const bl_logged **latest,
                              bl_error *error) {
    return find_latest(snapshot, arena, BL_RANKING_V1, latest, error);
}

/* Describes what find_latest finds, or else the state of a log that has no run. */
static bl_status describe_latest(bl_txn *txn, bl_policy least, bl_standings *standings,
                                 bl_error *error) {
    bl_arena arena = {0};
    bl_snapshot snapshot = bl_snapshot_of(txn);
    const bl_logged *latest = NULL;
    bl_standings_spec spec;
    bl_status status = find_latest(&snapshot, &arena, least, &latest, error);
    *standings = (bl_standings){.index = UINT64_MAX, .rows.root = bl_root_of(NULL, 0)};
    if (latest && bl_standings_parse(&latest->record, &spec))
        *standings = (bl_standings){.index = latest->index,
                                    .digest = latest->record.digest,
                                    .policy = spec.policy,
                                    .rows = spec.rows};
    bl_arena_free(&arena);
    return status;
}

static bl_status store_rows(bl_txn *txn, const bl_standings *latest, bool *unchanged,
                            bl_error *error) {
    uint64_t stored = 0;
    BL_TRY(bl_ranker_stored(txn, latest->policy, &stored, error));
    *unchanged = stored == latest->index || latest->index == UINT64_MAX;
    if (*unchanged)
        return BL_OK;
    BL_TRY(bl_store_catch_up(txn, error));
    bl_tree rows;
    bl_ranker *ranker = bl_ranker_new(txn, true);
    bl_status status = bl_ranker_move(ranker, latest->policy, latest->index, &rows, error);
    if (status == BL_OK)
        status = bl_ranker_save(ranker, error);
    bl_ranker_free(ranker);
    return status;
}

bl_status bl_standings_reindex(bl_txn *txn, bl_error *error) {
    bl_standings latest;
    bool unchanged = false;
    BL_TRY(describe_latest(txn, BL_RANKING_V1, &latest, error));
    return store_rows(txn, &latest, &unchanged, error);
}

static bl_status append_entry(bl_txn *txn, const bl_standings_spec *spec, bl_standings *standings,
                              bl_error *error) {
    bl_arrival arrival = {.first = spec->size, .submitter = SUBMITTER};
    BL_TRY(bl_history_now(txn, &arrival.time, error));
    BL_TRY(bl_arrival_put(txn, &arrival, error));
    bl_arena arena = {0};
    bl_problems problems = {.limit = 1};
    bl_record record;
    bl_status status = BL_OK;
    if (bl_record_make(&arena, bl_standings_manifest(&arena, spec), "standings", &record,
                       &problems)) {
        bl_derived derived = bl_derive(&record);
        *standings = (bl_standings){.added = true,
                                    .index = spec->size,
                                    .digest = record.digest,
                                    .policy = spec->policy,
                                    .rows = spec->rows};
        status = bl_store_append(txn, record.entry, &derived, error);
    } else {
        status = bl_problems_fail(&problems, error);
    }
    bl_problems_free(&problems);
    bl_arena_free(&arena);
    return status;
}

static bl_status refuse_policy(bl_policy asked, const char *cause, bl_error *error) {
    return bl_fail(error, BL_NO, BL_E_POLICY, "the Standings cannot follow %s: %s; use %s",
                   bl_policy_name(asked), cause, bl_policy_name(BL_POLICY_LATEST));
}

/* Leaves the ranker at the rows that `next` describes. */
static bl_status rank_next(bl_txn *txn, bl_ranker *ranker, const bl_policy *asked,
                           bl_standings_spec *next, bl_error *error) {
    bl_standings newer;
    BL_TRY(describe_latest(txn, BL_RANKING_V2, &newer, error));
    if (asked && *asked < newer.policy)
        return refuse_policy(*asked, "the log has moved on from it", error);
    next->policy = asked ? *asked : newer.policy;
    BL_TRY(bl_ranker_move(ranker, next->policy, next->size, &next->rows, error));
    if (!bl_ranker_outdated(ranker))
        return BL_OK;
    if (asked)
        return refuse_policy(*asked, "it would misrank a run of this log", error);
    next->policy = BL_POLICY_LATEST;
    return bl_ranker_move(ranker, next->policy, next->size, &next->rows, error);
}

bl_status bl_standings_append(bl_txn *txn, const bl_policy *asked, bl_standings *standings,
                              bool *unchanged, bl_error *error) {
    BL_TRY(describe_latest(txn, BL_RANKING_V1, standings, error));
    BL_TRY(bl_store_catch_up(txn, error));
    bl_standings_spec next = {.size = bl_store_size(txn)};
    bl_ranker *ranker = bl_ranker_new(txn, true);
    bl_status status = rank_next(txn, ranker, asked, &next, error);
    bool differs = !bl_hash_equal(&next.rows.root, &standings->rows.root) ||
                   (next.policy != standings->policy && next.rows.size > 0);
    if (status == BL_OK && differs)
        status = bl_ranker_save(ranker, error);
    bl_ranker_free(ranker);
    BL_TRY(status);
    *unchanged = false;
    return differs ? append_entry(txn, &next, standings, error)
                   : store_rows(txn, standings, unchanged, error);
}

static bl_status apply(void *standings, bl_txn *txn, bool *unchanged, bool *again,
                       bl_error *error) {
    *again = false;
    return bl_standings_append(txn, NULL, standings, unchanged, error);
}

bl_change bl_standings_change(bl_standings *standings) {
    return (bl_change){.apply = apply, .context = standings};
}

cJSON *bl_standings_json(bl_arena *arena, const bl_standings *standings) {
    cJSON *result = bl_json_new(arena, cJSON_Object);
    bool exists = standings->index != UINT64_MAX;
    bl_json_put_bool(arena, result, "added", standings->added);
    if (exists)
        bl_json_put_uint(arena, result, "index", standings->index);
    else
        bl_json_put_text(arena, result, "index", NULL);
    bl_json_put_text(arena, result, "digest",
                     exists ? bl_digest_text(&standings->digest).text : NULL);
    bl_json_put_text(arena, result, "policy", exists ? bl_policy_name(standings->policy) : NULL);
    bl_json_put_uint(arena, result, "count", standings->rows.size);
    bl_json_put_base64(arena, result, "rowsRoot", &standings->rows.root);
    return result;
}
