#include "mirror/overtaken.h"

#include "query/group.h"
#include "store/facts.h"

#include <math.h>

static bl_status rank_at(const bl_snapshot *snapshot, uint64_t size, const bl_hash *key,
                         bl_group *group, bl_error *error) {
    bl_snapshot earlier = *snapshot;
    earlier.size = size;
    return bl_group_rank(&earlier, BL_POLICY_LATEST, key, group, error);
}

/* Lists the losers, and gives the group's new bar. */
static double compare(bl_overtaking *overtaking, const bl_group *before, const bl_group *after) {
    bl_map leaders = {0};
    double bar = NAN;
    for (size_t i = 0; i < before->ordered && before->runs.items[i].rank == 1; i++)
        (void)bl_map_put(&leaders, &before->runs.items[i].digest, 0);
    for (size_t i = 0; i < after->ordered; i++) {
        const bl_group_member *run = &after->runs.items[i];
        if (run->rank == 1)
            bar = run->value;
        else if (bl_map_get(&leaders, &run->digest))
            *BL_PUSH(&overtaking->losers) = *run;
    }
    bl_map_free(&leaders);
    return bar;
}

static double *bar_of(bl_overtaking *overtaking, const bl_hash *group) {
    uint64_t position = *bl_map_put(&overtaking->groups, group, overtaking->bars.count);
    if (position == overtaking->bars.count)
        *BL_PUSH(&overtaking->bars) = NAN;
    return &overtaking->bars.items[position];
}

static bl_status rank_again(bl_overtaking *overtaking, const bl_snapshot *snapshot,
                            const bl_hash *key, double *bar, bl_error *error) {
    bl_group before = {0}, after = {0};
    bl_status status = rank_at(snapshot, overtaking->index, key, &before, error);
    if (status == BL_OK)
        status = rank_at(snapshot, overtaking->index + 1, key, &after, error);
    if (status == BL_OK)
        *bar = compare(overtaking, &before, &after);
    bl_group_free(&before);
    bl_group_free(&after);
    return status;
}

bl_status bl_overtaking_step(bl_overtaking *overtaking, const bl_snapshot *snapshot, uint64_t index,
                             bl_error *error) {
    bl_summary summary;
    bl_facts facts;
    overtaking->losers.count = 0;
    BL_TRY(bl_store_facts(snapshot->txn, index, &summary, &facts, NULL, error));
    if (summary.kind == BL_KIND_CORRECTION) { /* first place may pass to a slower run */
        bl_map_free(&overtaking->groups);
        overtaking->groups = (bl_map){0};
        overtaking->bars.count = 0;
    }
    if (summary.kind != BL_KIND_RUN)
        return BL_OK;
    overtaking->index = index;
    overtaking->by = summary.digest;
    bl_group_member run =
        bl_group_member_from(BL_POLICY_LATEST, &facts.run, &summary.digest, index);
    double *bar = bar_of(overtaking, &run.group);
    /* A run behind the bar changes no rank before it, though it may tie and so move the bar. */
    bool behind = run.descending ? run.value < *bar : run.value > *bar;
    if (bl_unranked_code(&run) || (behind && !run.has_interval))
        return BL_OK;
    return rank_again(overtaking, snapshot, &run.group, bar, error);
}

void bl_overtaking_free(bl_overtaking *overtaking) {
    free(overtaking->losers.items);
    free(overtaking->bars.items);
    bl_map_free(&overtaking->groups);
}
