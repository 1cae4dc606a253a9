#include "query/arrival.h"

#include "base/clock.h"

bl_status bl_arrival_of(bl_snapshot *snapshot, bl_arena *arena, uint64_t index, bl_arrival *arrival,
                        bl_error *error) {
    bl_status status = bl_arrival_find(snapshot->txn, arena, index, arrival, error);
    if (status != BL_NO)
        return status;
    bl_head first;
    BL_TRY(bl_head_find(snapshot->txn, arena, index + 1, &first, error));
    *arrival = (bl_arrival){.time = first.time};
    return BL_OK;
}

/* 0 unless a quorum of the witnesses of `trust` cosigned the head. */
static uint64_t witnessed_time(const bl_trust *trust, const bl_head *head) {
    bl_assurance assurance;
    bl_error unproven;
    if (!trust || bl_trust_check(trust, &head->checkpoint, &assurance, &unproven) != BL_OK)
        return 0;
    return assurance.time;
}

bl_status bl_logged_put(bl_snapshot *snapshot, bl_arena *arena, uint64_t index,
                        const bl_trust *trust, cJSON *result, bl_error *error) {
    bl_head first;
    BL_TRY(bl_head_find(snapshot->txn, arena, index + 1, &first, error));
    bl_arrival arrival;
    BL_TRY(bl_arrival_of(snapshot, arena, index, &arrival, error));
    /* A cosignature dates the entry only if its head is of this history. */
    BL_TRY(bl_snapshot_extends(snapshot, &first.checkpoint.tree, error));
    uint64_t witnessed = witnessed_time(trust, &first);
    if (!witnessed)
        witnessed = witnessed_time(trust, &snapshot->head);

    cJSON *logged = bl_json_put_object(arena, result, "logged");
    bl_json_put_uint(arena, logged, "size", first.checkpoint.tree.size);
    bl_json_put_text(arena, logged, "time",
                     arrival.time ? bl_time_format(arrival.time).text : NULL);
    bl_json_put_text(arena, logged, "submitter", arrival.submitter);
    bl_json_put_text(arena, logged, "witnessed", witnessed ? bl_time_format(witnessed).text : NULL);
    return BL_OK;
}
