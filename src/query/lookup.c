#include "query/lookup.h"

#define BYTES_KEPT ((size_t)512 << 10) /* of entries; their trees may be 25 times larger */
#define RUNS_KEPT 50000

bl_status bl_lookup_follow(bl_lookup *lookup, const bl_record *record, bl_role role,
                           const bl_record **target, bl_error *error) {
    *target = NULL;
    const bl_hash *digest = record ? bl_record_reference(record, role) : NULL;
    if (!digest)
        return BL_OK;
    const uint64_t *position = bl_map_get(&lookup->by_digest, digest);
    if (position) {
        const bl_record *known = lookup->records.items[*position];
        *target = bl_role_accepts(role, known->kind) ? known : NULL;
        return BL_OK;
    }
    const bl_logged *found = NULL;
    BL_TRY(bl_snapshot_follow(lookup->snapshot, &lookup->arena, record, role, &found, error));
    if (found) {
        bl_map_put(&lookup->by_digest, digest, lookup->records.count);
        *target = *BL_PUSH(&lookup->records) = &found->record;
        lookup->bytes += found->record.entry.size;
    }
    return BL_OK;
}

void bl_lookup_trim(bl_lookup *lookup) {
    if (lookup->bytes < BYTES_KEPT)
        return;
    bl_arena_reset(&lookup->arena);
    bl_map_free(&lookup->by_digest);
    lookup->records.count = lookup->bytes = 0;
}

static void learn(bl_lookup *lookup, const bl_group_member *runs, size_t count) {
    if (lookup->runs.count > RUNS_KEPT) {
        bl_map_free(&lookup->ranks);
        lookup->runs.count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        bl_map_put(&lookup->ranks, &runs[i].digest, lookup->runs.count);
        *BL_PUSH(&lookup->runs) = runs[i];
    }
}

void bl_lookup_learn(bl_lookup *lookup, const bl_group *group) {
    learn(lookup, group->runs.items, group->runs.count);
}

void bl_lookup_learn_run(bl_lookup *lookup, const bl_group_member *run) {
    learn(lookup, run, 1);
}

bl_status bl_lookup_standing(bl_lookup *lookup, const bl_logged *run, bl_group_member *standing,
                             bl_error *error) {
    const bl_hash *digest = &run->record.digest;
    if (!bl_map_get(&lookup->ranks, digest)) {
        *standing = bl_group_member_under(BL_POLICY_LATEST, &run->record, run->index);
        BL_TRY(bl_snapshot_state(lookup->snapshot, digest, &standing->state, error));
        if (bl_unranked_reason(standing))
            return BL_OK;
        bl_group group;
        bl_status status =
            bl_group_read(lookup->snapshot, &lookup->arena, &run->record, NULL, &group, error);
        if (status == BL_OK)
            bl_lookup_learn(lookup, &group);
        bl_group_free(&group);
        BL_TRY(status);
    }
    *standing = lookup->runs.items[*bl_map_get(&lookup->ranks, digest)];
    return BL_OK;
}

void bl_lookup_free(bl_lookup *lookup) {
    bl_arena_free(&lookup->arena);
    free(lookup->records.items);
    free(lookup->runs.items);
    bl_map_free(&lookup->by_digest);
    bl_map_free(&lookup->ranks);
}
