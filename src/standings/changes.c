/* Groups are told apart here by the key that the index has for them. Two that share a key are read
 * together, and bl_rank parts them. */
#include "standings/changes.h"

#include "store/derive.h"
#include "store/facts.h"
#include "store/find.h"
#include "store/posting.h"
#include "store/remarks.h"

#define BATCH_RUNS 4096

/* A run that was added or corrected. */
typedef struct {
    uint64_t key, index;
} change;

typedef struct {
    bl_txn *txn;
    bl_range between;
    bl_changes *changes;
    BL_VECTOR(change) found;
    bl_numbers candidates;
    bl_map seen; /* the digests of the batch so far */
} finder;

/* In another's log, a digest's first entry may break its schema, and so be no run. */
static bl_status find_run(const finder *state, const bl_hash *digest, bl_target *run,
                          bl_error *error) {
    for (bl_range rest = {.to = state->changes->size};; rest.from = run->index + 1) {
        BL_TRY(bl_store_find_digest(state->txn, digest, rest, run, error));
        if (!run->found || bl_kind_is_run(run->kind))
            return BL_OK;
    }
}

static bl_status note_entry(finder *state, uint64_t index, bl_error *error) {
    bl_summary summary;
    bl_facts facts;
    BL_TRY(bl_store_facts(state->txn, index, &summary, &facts, NULL, error));
    if (summary.kind == BL_KIND_CORRECTION) {
        bl_target subject;
        BL_TRY(find_run(state, &facts.remark.subject, &subject, error));
        if (!subject.found)
            return BL_OK;
        index = subject.index;
        BL_TRY(bl_store_facts(state->txn, index, &summary, &facts, NULL, error));
    }
    if (bl_kind_is_run(summary.kind))
        *BL_PUSH(&state->found) =
            (change){.key = bl_posting_key(BL_BY_GROUP, &facts.run.group), .index = index};
    return BL_OK;
}

static int compare_changes(const void *first, const void *second) {
    const change *a = first, *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* Entries must come in order, so that a run is added at its first. */
static bl_status add_run(finder *state, uint64_t index, bl_error *error) {
    bl_summary summary;
    size_t before = state->seen.count;
    if (index >= state->changes->size)
        return BL_OK;
    BL_TRY(bl_store_summary(state->txn, index, &summary, error));
    bl_map_put(&state->seen, &summary.digest, 0);
    if (state->seen.count > before)
        *BL_PUSH(&state->changes->runs) = index;
    return BL_OK;
}

/* Adds the runs that the group of the run at `index` had before the changes. */
static bl_status add_earlier_runs(finder *state, uint64_t index, bl_error *error) {
    bl_summary summary;
    bl_facts facts;
    if (state->between.from == 0)
        return BL_OK;
    state->candidates.count = 0;
    BL_TRY(bl_store_facts(state->txn, index, &summary, &facts, NULL, error));
    BL_TRY(bl_store_candidates(state->txn, BL_BY_GROUP, &facts.run.group,
                               (bl_range){.to = state->between.from}, &state->candidates, error));
    for (size_t i = 0; i < state->candidates.count; i++)
        BL_TRY(add_run(state, state->candidates.items[i], error));
    return BL_OK;
}

static void end_batch(finder *state) {
    if (state->seen.count > 0)
        *BL_PUSH(&state->changes->ends) = state->changes->runs.count;
    bl_map_free(&state->seen);
}

static bl_status find(finder *state, bl_error *error) {
    for (uint64_t index = state->between.from; index < state->between.to; index++)
        BL_TRY(note_entry(state, index, error));
    const change *found = state->found.items;
    if (state->found.count > 1)
        qsort(state->found.items, state->found.count, sizeof *found, compare_changes);
    for (size_t i = 0; i < state->found.count; i++) {
        bool new_group = i == 0 || found[i].key != found[i - 1].key;
        if (new_group && state->seen.count >= BATCH_RUNS)
            end_batch(state);
        if (new_group)
            BL_TRY(add_earlier_runs(state, found[i].index, error));
        BL_TRY(add_run(state, found[i].index, error));
    }
    end_batch(state);
    return BL_OK;
}

bl_status bl_changes_find(bl_txn *txn, uint64_t from, uint64_t to, bl_changes *changes,
                          bl_error *error) {
    *changes = (bl_changes){.size = to};
    finder state = {.txn = txn,
                    .between = {.from = BL_MIN(from, to), .to = BL_MAX(from, to)},
                    .changes = changes};
    bl_status status = find(&state, error);
    free(state.found.items);
    free(state.candidates.items);
    bl_map_free(&state.seen);
    return status;
}

void bl_changes_free(bl_changes *changes) {
    free(changes->runs.items);
    free(changes->ends.items);
    *changes = (bl_changes){0};
}

static bl_status read_runs(bl_txn *txn, const bl_changes *changes, size_t batch, bl_policy policy,
                           bl_group_members *runs, bl_map *states, bl_error *error) {
    for (size_t i = batch ? changes->ends.items[batch - 1] : 0; i < changes->ends.items[batch];
         i++) {
        bl_summary summary;
        bl_facts facts;
        uint64_t index = changes->runs.items[i];
        BL_TRY(bl_store_facts(txn, index, &summary, &facts, NULL, error));
        if (!bl_kind_is_run(summary.kind))
            return bl_fail(
                error, BL_TROUBLE, BL_E_DAMAGED,
                "the index of groups lists an entry that is no run; run benchlog reindex");
        *BL_PUSH(runs) = bl_group_member_from(policy, &facts.run, &summary.digest, index);
        bl_map_put(states, &summary.digest, BL_STATE_ACTIVE);
    }
    return bl_store_states(txn, (bl_range){.to = changes->size}, states, error);
}

bl_status bl_changes_rank(bl_txn *txn, const bl_changes *changes, size_t batch, bl_policy policy,
                          bl_group_members *runs, bl_error *error) {
    bl_map states = {0};
    runs->count = 0;
    bl_status status = read_runs(txn, changes, batch, policy, runs, &states, error);
    for (size_t i = 0; i < states.count; i++)
        runs->items[i].state = (bl_state)states.items[i].value;
    bl_rank(runs->items, runs->count);
    bl_map_free(&states);
    return status;
}
