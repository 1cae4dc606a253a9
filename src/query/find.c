#include "query/find.h"

#include "query/filter.h"
#include "query/item.h"
#include "store/derive.h"

/* Work is counted in entries looked at. One that is parsed, with its references, counts as many. */
#define PARSE_WORK 16
#define WORK_MAX 1500000

typedef struct {
    const bl_filter *filter;
    bl_lookup lookup;
    bl_arena scratch; /* holds one entry */
    uint64_t work;
} search;

static bl_status test_entry(search *state, bl_logged *entry, bool *passes, bl_error *error) {
    bl_snapshot *snapshot = state->lookup.snapshot;
    bl_summary summary;
    BL_TRY(bl_store_summary(snapshot->txn, entry->index, &summary, error));
    BL_TRY(bl_filter_admits(snapshot, state->filter, &summary, passes, error));
    if (!*passes)
        return BL_OK;
    bl_slice bytes;
    BL_TRY(bl_store_entry(snapshot->txn, entry->index, &bytes, error));
    *passes =
        bl_filter_may_pass(state->filter, summary.kind, bl_arena_copy(&state->scratch, bytes));
    if (!*passes)
        return BL_OK;
    state->work += PARSE_WORK;
    bl_record_read(&state->scratch, bytes, &entry->record);
    return bl_filter_passes(&state->lookup, state->filter, &entry->record, passes, error);
}

/* A record counts once: a relabel is listed only where its first entry is not. */
static bl_status is_listed(search *state, bl_logged *entry, bool *listed, bl_error *error) {
    bl_arena_reset(&state->scratch);
    BL_TRY(test_entry(state, entry, listed, error));
    if (!*listed || !entry->record.manifest)
        return BL_OK;
    bl_target first;
    bool repeats = false;
    BL_TRY(bl_snapshot_resolve(state->lookup.snapshot, &entry->record.digest, &first, error));
    if (first.found && first.index != entry->index)
        BL_TRY(test_entry(state, &(bl_logged){.index = first.index}, &repeats, error));
    *listed = !repeats;
    return BL_OK;
}

static bl_status put_results(search *state, bl_arena *arena, cJSON *result, bl_error *error) {
    const bl_filter *filter = state->filter;
    uint64_t size = state->lookup.snapshot->size,
             room = filter->limit ? filter->limit : BL_FIND_LIMIT;
    /* Stepping back from entry 0 wraps around, which ends the loop as the last entry does. */
    uint64_t step = filter->newest_first ? UINT64_MAX : 1;
    bl_logged entry = {.index = filter->start};
    if (filter->newest_first && (!filter->has_start || filter->start >= size))
        entry.index = size - 1;

    bl_json_put_uint(arena, result, "size", size);
    cJSON *results = bl_json_put_array(arena, result, "results");
    for (; entry.index < size; entry.index += step) {
        bool listed = false;
        if (!filter->patient && ++state->work > WORK_MAX)
            break;
        BL_TRY(is_listed(state, &entry, &listed, error));
        if (!listed)
            continue;
        if (room-- == 0)
            break;
        BL_TRY(bl_item_fill(&state->lookup, arena, &entry, NULL,
                            bl_json_put_object(arena, results, NULL), error));
    }
    bl_json_put_optional(arena, result, "next", entry.index < size, (double)entry.index);
    return BL_OK;
}

bl_status bl_query_find(bl_snapshot *snapshot, bl_arena *arena, const bl_filter *filter,
                        cJSON **result, bl_error *error) {
    search state = {.filter = filter, .lookup = {.snapshot = snapshot}};
    cJSON *answer = bl_json_new(arena, cJSON_Object);
    bl_status status = put_results(&state, arena, answer, error);
    *result = status == BL_OK ? answer : NULL;
    bl_lookup_free(&state.lookup);
    bl_arena_free(&state.scratch);
    return status;
}
