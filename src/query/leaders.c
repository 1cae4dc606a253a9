#include "query/leaders.h"

#include "query/context.h"
#include "query/select.h"
#include "store/budget.h"

#include <math.h>

typedef struct {
    uint64_t run; /* the earliest that has a place */
    uint32_t matching, ranked;
} tally;

typedef struct {
    bl_search *search;
    bl_map places; /* in `tallies`, by group */
    BL_VECTOR(tally) tallies;
} groups;

static bl_status add_matching(groups *all, const bl_bits *selected, bl_error *error) {
    bl_search *search = all->search;
    BL_BITS_EACH (index, selected, search->size) {
        const bl_links *links = NULL;
        if (!bl_bits_has(search->runs, index) || bl_bits_has(search->relabelled, index))
            continue;
        BL_TRY(bl_search_index_links(search->index, index, &links, error));
        uint64_t place = *bl_key_put(&all->places, links->group, all->tallies.count);
        if (place == all->tallies.count)
            *BL_PUSH(&all->tallies) = (tally){0};
        all->tallies.items[place].matching++;
    }
    return BL_OK;
}

static bl_status count_ranked(groups *all, bl_error *error) {
    bl_search *search = all->search;
    BL_BITS_EACH (index, search->runs, search->size) {
        const bl_links *links = NULL;
        BL_TRY(bl_search_index_links(search->index, index, &links, error));
        const uint64_t *place = bl_key_get(&all->places, links->group);
        if (place && links->ranked && search->states[index] == BL_STATE_ACTIVE &&
            !bl_bits_has(search->relabelled, index) && all->tallies.items[*place].ranked++ == 0)
            all->tallies.items[*place].run = index;
    }
    return BL_OK;
}

static int compare_tallies(const void *first, const void *second) {
    const tally *a = first, *b = second;
    if (a->ranked != b->ranked)
        return a->ranked > b->ranked ? -1 : 1;
    return (a->run > b->run) - (a->run < b->run);
}

static void put_lead(bl_arena *arena, const bl_group *group, cJSON *item) {
    bool contested = group->ordered > 1;
    const bl_group_member *first = &group->runs.items[0], *second = &group->runs.items[contested];
    double better = group->descending ? first->value : second->value;
    double worse = group->descending ? second->value : first->value;
    bl_json_put_uint(arena, item, "count", group->runs.count);
    bl_json_put_uint(arena, item, "ranked", group->ordered);
    bl_json_put_optional(arena, item, "second", contested, second->value);
    bool has_lead = contested && worse > 0 && isfinite(better / worse);
    bl_json_put_optional(arena, item, "lead", has_lead, has_lead ? better / worse : 0);
    bl_json_put_bool(arena, item, "shared",
                     contested &&
                         (first->kernel ? first->tied > 1 : first->value == second->value));
}

static bl_status fill_leader(bl_lookup *lookup, bl_arena *arena, const tally *counted, cJSON *item,
                             bl_error *error) {
    bl_arena scratch = {0};
    bl_record run;
    bl_group group = {0};
    bl_status status = bl_snapshot_record(lookup->snapshot, &scratch, counted->run, &run, error);
    if (status == BL_OK)
        status = bl_group_read(lookup->snapshot, &scratch, &run, NULL, &group, error);
    if (status == BL_OK) {
        bl_lookup_learn(lookup, &group);
        status = bl_item_in_context(lookup, arena, group.runs.items[0].index, &group.measure, item,
                                    error);
        put_lead(arena, &group, item);
        bl_json_put_uint(arena, item, "matching", counted->matching);
    }
    bl_group_free(&group);
    bl_arena_free(&scratch);
    return status;
}

static bl_status put_page(groups *all, bl_arena *arena, const bl_filter *filter, cJSON *result,
                          bl_error *error) {
    uint64_t total = 0, runs = 0, limit = bl_filter_limit(filter);
    if (all->tallies.count > 0)
        qsort(all->tallies.items, all->tallies.count, sizeof(tally), compare_tallies);
    for (; total < all->tallies.count && all->tallies.items[total].ranked > 0; total++)
        runs += all->tallies.items[total].matching;
    uint64_t first = BL_MIN(filter->offset, total), next = first;
    bl_json_put_uint(arena, result, "size", all->search->size);
    bl_json_put_uint(arena, result, "runs", runs);
    bl_paging_put(arena, result, total, first, limit);

    cJSON *results = bl_json_put_array(arena, result, "results");
    bl_lookup lookup = {.snapshot = all->search->snapshot};
    bl_budget budget = bl_budget_start(lookup.snapshot->txn);
    bl_status status = BL_OK;
    while (status == BL_OK && next < total && next - first < limit &&
           (next == first || filter->patient || !bl_budget_spent(&budget)))
        status = fill_leader(&lookup, arena, &all->tallies.items[next++],
                             bl_json_put_object(arena, results, NULL), error);
    bl_json_put_optional(arena, result, "next", next < total, (double)next);
    bl_lookup_free(&lookup);
    return status;
}

bl_status bl_search_leaders(bl_search *search, bl_arena *arena, const bl_filter *filter,
                            cJSON **result, bl_error *error) {
    groups all = {.search = search};
    bl_bits *selected = NULL;
    cJSON *answer = bl_json_new(arena, cJSON_Object);
    bl_status status = bl_search_select(search, filter, &selected, error);
    if (status == BL_OK)
        status = add_matching(&all, selected, error);
    if (status == BL_OK && all.tallies.count > 0)
        status = count_ranked(&all, error);
    if (status == BL_OK)
        status = put_page(&all, arena, filter, answer, error);
    free(selected);
    free(all.tallies.items);
    bl_map_free(&all.places);
    *result = status == BL_OK ? answer : NULL;
    return status;
}
