#include "query/group.h"

#include "store/derive.h"
#include "store/facts.h"
#include "store/find.h"
#include "store/remarks.h"

/* A group fixes its metrics but not their units, and values in different units have no order. */
bool bl_serving_measure(const bl_record *run, const bl_measure *wanted, bl_measure *measure) {
    const cJSON *measurement = NULL;
    if (run->kind != BL_KIND_SERVING_RUN || !wanted->metric)
        return false;
    cJSON_ArrayForEach (measurement, bl_json_get(run->spec, "measurements")) {
        *measure = bl_measure_of(measurement);
        if (strcmp(measure->metric, wanted->metric) == 0 &&
            strcmp(measure->statistic, wanted->statistic) == 0 &&
            strcmp(measure->unit, wanted->unit) == 0)
            return true;
    }
    return false;
}

cJSON *bl_group_metrics(bl_arena *arena, const bl_record *run) {
    cJSON *names = bl_json_new(arena, cJSON_Array);
    const cJSON *measurement = NULL;
    if (run->kind != BL_KIND_SERVING_RUN)
        return names;
    cJSON_ArrayForEach (measurement, bl_json_get(run->spec, "measurements")) {
        bl_measure measure = bl_measure_of(measurement);
        bl_json_put_text(arena, names, NULL,
                         bl_arena_printf(arena, "%s:%s", measure.metric, measure.statistic));
    }
    return names;
}

static bl_status choose_measure(bl_arena *arena, const bl_record *run, const char *metric,
                                bl_measure *measure, bl_error *error) {
    if (!metric) {
        if (!bl_primary_measure(run, measure))
            *measure = (bl_measure){0};
        return BL_OK;
    }
    if (run->kind != BL_KIND_SERVING_RUN)
        return bl_fail(error, BL_USAGE, BL_E_METRIC,
                       "only serving runs are ordered by a chosen metric; this group's is %s",
                       bl_metric_key(arena, run));
    const char *choices = "";
    const cJSON *name = bl_group_metrics(arena, run)->child, *measurement = NULL;
    cJSON_ArrayForEach (measurement, bl_json_get(run->spec, "measurements")) {
        *measure = bl_measure_of(measurement);
        if (strcmp(metric, measure->metric) == 0 || strcmp(metric, name->valuestring) == 0)
            return BL_OK;
        choices = bl_arena_printf(arena, "%.500s %s", choices, name->valuestring);
        name = name->next;
    }
    return bl_fail(error, BL_USAGE, BL_E_METRIC, "this group has no metric \"%s\"; choose from:%s",
                   metric, choices);
}

typedef struct {
    bl_txn *txn;
    const bl_record *run;
    bl_group *group;
    uint64_t measure_key; /* of a serving group's order */
    bl_map states;        /* of the members so far, in their order */
    uint32_t flags;       /* that any of their scores has */
} reader;

static void take_measurement(const bl_measurements *measurements, uint64_t key,
                             bl_group_member *member) {
    size_t i = 0;
    while (i < measurements->count && measurements->items[i].key != key)
        i++;
    member->has_value = i < measurements->count;
    member->value = member->has_value ? measurements->items[i].value : 0;
}

/* Candidates ascend, so a run is added at its first entry and its relabels are passed over. */
static bl_status add_member(reader *state, uint64_t index, bl_error *error) {
    bl_summary summary;
    bl_facts facts;
    bl_measurements measurements;
    BL_TRY(bl_store_summary(state->txn, index, &summary, error));
    if (summary.kind != state->run->kind || bl_map_get(&state->states, &summary.digest))
        return BL_OK;
    BL_TRY(bl_store_facts(state->txn, index, &summary, &facts, &measurements, error));
    if (!bl_hash_equal(&facts.run.group, &state->run->group))
        return BL_OK;
    bl_map_put(&state->states, &summary.digest, BL_STATE_ACTIVE);
    state->flags |= facts.run.flags;
    bl_group_member *member = BL_PUSH(&state->group->runs);
    *member = bl_group_member_from(&facts.run, &summary.digest, index);
    if (!member->kernel)
        take_measurement(&measurements, state->measure_key, member);
    return BL_OK;
}

static bl_status add_members(bl_snapshot *snapshot, const bl_record *run, bl_group *group,
                             bl_error *error) {
    reader state = {.txn = snapshot->txn, .run = run, .group = group};
    if (group->measure.metric)
        state.measure_key = bl_measure_key(&group->measure);
    bl_numbers indexes = {0};
    bl_status status = bl_store_candidates(snapshot->txn, BL_BY_GROUP, &run->group,
                                           bl_snapshot_range(snapshot), &indexes, error);
    for (size_t i = 0; status == BL_OK && i < indexes.count; i++)
        status = add_member(&state, indexes.items[i], error);
    if (status == BL_OK)
        status = bl_store_states(snapshot->txn, bl_snapshot_range(snapshot), &state.states, error);
    for (size_t i = 0; i < state.states.count; i++)
        group->runs.items[i].state = (bl_state)state.states.items[i].value;
    if (state.flags & BL_SCORE_MEAN && state.flags & BL_SCORE_MEDIAN)
        group->measure.statistic = "mean or median";
    free(indexes.items);
    bl_map_free(&state.states);
    return status;
}

static bool is_ordered(const bl_group_member *run) {
    return run->kernel ? run->rank != 0
                       : run->passed && run->has_value && run->state == BL_STATE_ACTIVE;
}

static int compare_serving(const void *first, const void *second, void *descending) {
    const bl_group_member *a = first, *b = second;
    if (is_ordered(a) != is_ordered(b))
        return is_ordered(a) ? -1 : 1;
    if (is_ordered(a) && a->value != b->value)
        return (a->value < b->value) == *(const bool *)descending ? 1 : -1;
    return memcmp(&a->digest, &b->digest, sizeof a->digest);
}

bl_status bl_group_read(bl_snapshot *snapshot, bl_arena *arena, const bl_record *run,
                        const char *metric, bl_group *group, bl_error *error) {
    *group = (bl_group){0};
    BL_TRY(choose_measure(arena, run, metric, &group->measure, error));
    BL_TRY(add_members(snapshot, run, group, error));
    size_t position = 0;
    BL_TRY(bl_group_find(group, &run->digest, &position, error));
    if (run->kind == BL_KIND_RUN) {
        bl_rank(group->runs.items, group->runs.count);
    } else {
        const char *name = group->measure.metric;
        group->descending = name && (strstr(name, "throughput") || strstr(name, "goodput"));
        qsort_r(group->runs.items, group->runs.count, sizeof *group->runs.items, compare_serving,
                &group->descending);
    }
    while (group->ordered < group->runs.count && is_ordered(&group->runs.items[group->ordered]))
        group->ordered++;
    return BL_OK;
}

void bl_group_free(bl_group *group) {
    free(group->runs.items);
    *group = (bl_group){0};
}

bl_status bl_group_find(const bl_group *group, const bl_hash *digest, size_t *position,
                        bl_error *error) {
    for (*position = 0; *position < group->runs.count; ++*position)
        if (bl_hash_equal(&group->runs.items[*position].digest, digest))
            return BL_OK;
    return bl_fail(error, BL_TROUBLE, BL_E_DAMAGED,
                   "the index of groups lacks %s; run benchlog reindex",
                   bl_digest_text(digest).text);
}

bl_status bl_run_standing(bl_snapshot *snapshot, const bl_record *run, bl_group_member *standing,
                          bl_error *error) {
    bl_arena arena = {0};
    bl_group group;
    size_t position = 0;
    bl_status status = bl_group_read(snapshot, &arena, run, NULL, &group, error);
    if (status == BL_OK)
        status = bl_group_find(&group, &run->digest, &position, error);
    if (status == BL_OK)
        *standing = group.runs.items[position];
    bl_group_free(&group);
    bl_arena_free(&arena);
    return status;
}
