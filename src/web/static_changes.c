#include "web/static_changes.h"

#include "query/context.h"
#include "query/select.h"
#include "render/result.h"
#include "store/facts.h"

#define SMALL_GROUP 32 /* runs, whose pages are all rewritten when one of them changes */

typedef struct {
    bl_search *search;
    bl_snapshot *snapshot;
    uint64_t from;
    bl_static_changes *changes;
    bl_lookup lookup;
    bl_arena scratch;
    bl_map runs;      /* whose surroundings have been marked */
    bl_map names;     /* the hashes of what `named` has */
    bl_map corrected; /* the groups with a new Correction */
} survey;

static void mark_name(survey *all, const char *route, const char *name) {
    if (!name)
        return;
    bl_hash key = bl_sha256_parts((bl_slice[]){bl_str(route), bl_str(name)}, 2);
    if (bl_map_get(&all->names, &key))
        return;
    bl_map_put(&all->names, &key, 0);
    *BL_PUSH(&all->changes->named) =
        (bl_named_page){.route = route, .name = bl_arena_copy(&all->changes->arena, bl_str(name))};
}

static bl_status mark_if_logged(survey *all, const bl_hash *digest, bl_target *target,
                                bl_error *error) {
    BL_TRY(bl_snapshot_resolve(all->snapshot, digest, target, error));
    if (target->found)
        bl_map_put(&all->changes->records, digest, 0);
    return BL_OK;
}

/* The run whose first entry is at `index`, and the pages that list it. Gives its group. */
static bl_status mark_run(survey *all, uint64_t index, bl_hash *group, bl_error *error) {
    static const char *const parts[] = {"workload", "implementation", "environment",
                                        "operationDigest"};
    bl_summary summary;
    bl_facts facts;
    BL_TRY(bl_store_facts(all->snapshot->txn, index, &summary, &facts, NULL, error));
    *group = facts.run.group;
    if (bl_map_get(&all->runs, &summary.digest))
        return BL_OK;
    bl_map_put(&all->runs, &summary.digest, 0);
    bl_map_put(&all->changes->records, &summary.digest, 0);
    bl_map_put(&all->changes->badges, &summary.digest, 0);
    bl_arena_reset(&all->scratch);
    cJSON *item = bl_json_new(&all->scratch, cJSON_Object);
    BL_TRY(bl_item_in_context(&all->lookup, &all->scratch, index, NULL, item, error));
    mark_name(all, "hardware", bl_text_at(item, "hardware"));
    mark_name(all, "projects", bl_text_at(item, "project"));
    for (size_t i = 0; i < BL_COUNT(parts); i++) {
        bl_hash digest;
        bl_target target;
        if (bl_json_as_digest(bl_member_at(item, parts[i]), &digest))
            BL_TRY(mark_if_logged(all, &digest, &target, error));
    }
    return BL_OK;
}

/* The same for a run that changes its group's table. A group's value is one of its runs. */
static bl_status mark_member(survey *all, uint64_t index, bl_hash *group, bl_error *error) {
    BL_TRY(mark_run(all, index, group, error));
    bl_map_put(&all->changes->groups, group, index);
    return BL_OK;
}

static bl_status mark_remark(survey *all, bl_kind kind, const bl_remark_facts *remark,
                             bl_error *error) {
    bl_target run;
    bl_hash group;
    if (remark->state == BL_STATE_SUPERSEDED)
        BL_TRY(mark_if_logged(all, &remark->replacement, &run, error));
    BL_TRY(mark_if_logged(all, &remark->subject, &run, error));
    if (!run.found || !bl_kind_is_run(run.kind))
        return BL_OK;
    if (kind == BL_KIND_ATTESTATION)
        return mark_run(all, run.index, &group, error);
    BL_TRY(mark_member(all, run.index, &group, error));
    bl_map_put(&all->corrected, &group, 0);
    return BL_OK;
}

/* A run can be logged before what it names, and its page then gains that. */
static bl_status mark_earlier_runs(survey *all, const bl_summary *part, bl_error *error) {
    bl_hash_text digest = bl_digest_text(&part->digest);
    bl_filter filter = {0};
    if (part->kind == BL_KIND_OPERATION)
        filter.operation = digest.text;
    else if (part->kind == BL_KIND_WORKLOAD_CASE || part->kind == BL_KIND_WORKLOAD_SUITE)
        filter.workload = digest.text;
    else if (part->kind == BL_KIND_IMPLEMENTATION || part->kind == BL_KIND_SERVING_STACK)
        filter.implementation = digest.text;
    else
        return BL_OK;
    const bl_bits *runs = NULL;
    BL_TRY(bl_search_runs(all->search, &runs, error));
    bl_bits *selected = NULL;
    bl_status status = bl_search_select(all->search, &filter, &selected, error);
    BL_BITS_EACH (index, selected, all->from) {
        bl_hash group;
        if (status == BL_OK && bl_bits_has(runs, index) &&
            !bl_bits_has(all->search->relabelled, index))
            status = mark_member(all, index, &group, error);
    }
    free(selected);
    return status;
}

static bl_status mark_entry(survey *all, uint64_t index, bl_error *error) {
    bl_summary summary;
    bl_facts facts;
    bl_hash group;
    BL_TRY(bl_store_facts(all->snapshot->txn, index, &summary, &facts, NULL, error));
    if (bl_hash_equal(&summary.digest, &(bl_hash){0}))
        return BL_OK;
    bl_map_put(&all->changes->records, &summary.digest, 0);
    if (summary.kind == BL_KIND_ATTESTATION || summary.kind == BL_KIND_CORRECTION)
        return mark_remark(all, summary.kind, &facts.remark, error);
    if (bl_bits_has(all->search->relabelled, index))
        return BL_OK;
    if (bl_kind_is_run(summary.kind))
        return mark_member(all, index, &group, error);
    return all->from > 0 ? mark_earlier_runs(all, &summary, error) : BL_OK;
}

/* The best of the earlier runs has lost first place if a new one is ahead of it, and may have
 * gained it by a Correction. */
static bl_status mark_ranks(survey *all, const bl_hash *key, const bl_group *group,
                            bl_error *error) {
    bool best_seen = false;
    for (size_t i = 0; i < group->ordered; i++) {
        const bl_group_member *run = &group->runs.items[i];
        bool best = !best_seen && run->index < all->from;
        best_seen = best_seen || best;
        bl_hash same;
        bl_map_put(&all->changes->badges, &run->digest, 0);
        if (group->runs.count <= SMALL_GROUP ||
            (best && (i > 0 || bl_map_get(&all->corrected, key))))
            BL_TRY(mark_run(all, run->index, &same, error));
    }
    return BL_OK;
}

static bl_status mark_group(survey *all, bl_map_item changed, bl_error *error) {
    bl_arena arena = {0};
    bl_record run;
    bl_group group = {0};
    bl_status status = bl_snapshot_record(all->snapshot, &arena, changed.value, &run, error);
    if (status == BL_OK)
        status = bl_group_read(all->snapshot, &arena, &run, NULL, &group, error);
    if (status == BL_OK)
        status = mark_ranks(all, &changed.key, &group, error);
    bl_group_free(&group);
    bl_arena_free(&arena);
    return status;
}

bl_status bl_static_changes_find(bl_search *search, uint64_t from, bl_static_changes *changes,
                                 bl_error *error) {
    survey all = {.search = search,
                  .snapshot = search->snapshot,
                  .from = from,
                  .changes = changes,
                  .lookup = {.snapshot = search->snapshot}};
    bl_status status = BL_OK;
    for (uint64_t index = from; status == BL_OK && index < search->size; index++)
        status = mark_entry(&all, index, error);
    for (size_t i = 0; status == BL_OK && from > 0 && i < changes->groups.count; i++)
        status = mark_group(&all, changes->groups.items[i], error);
    bl_lookup_free(&all.lookup);
    bl_arena_free(&all.scratch);
    bl_map_free(&all.runs);
    bl_map_free(&all.names);
    bl_map_free(&all.corrected);
    return status;
}

void bl_static_changes_free(bl_static_changes *changes) {
    bl_map_free(&changes->records);
    bl_map_free(&changes->badges);
    bl_map_free(&changes->groups);
    free(changes->named.items);
    bl_arena_free(&changes->arena);
}
