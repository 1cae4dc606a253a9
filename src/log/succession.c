#include "log/succession.h"

#include "base/map.h"

/* The runs that supersessions lead to from one end, following them forwards or backwards. */
typedef struct {
    bl_role from, to;
    bl_map reached;
    size_t followed;
} search;

static bl_status step(bl_view *view, search *side, bl_error *error) {
    bl_arena arena = {0};
    const bl_logged *correction = NULL;
    bl_status status = bl_view_remarks(view, &arena, &side->reached.items[side->followed++].key,
                                       side->from, BL_KIND_CORRECTION, &correction, error);
    for (; correction; correction = correction->next) {
        const bl_hash *next = bl_record_reference(&correction->record, side->to);
        if (next)
            bl_map_put(&side->reached, next, 0);
    }
    bl_arena_free(&arena);
    return status;
}

/* Searches from both ends in turn until either has no more, so that joining two chains costs only
 * the shorter. */
static bl_status check(bl_view *view, const bl_hash *older, const bl_hash *newer, bl_error *error) {
    search sides[] = {{BL_ROLE_SUBJECT, BL_ROLE_REPLACEMENT},
                      {BL_ROLE_REPLACEMENT, BL_ROLE_SUBJECT}};
    bl_map_put(&sides[0].reached, newer, 0);
    bl_map_put(&sides[1].reached, older, 0);
    bl_status status = BL_OK;
    for (size_t i = 0; status == BL_OK && sides[i].followed < sides[i].reached.count; i ^= 1)
        status = step(view, &sides[i], error);
    if (status == BL_OK &&
        (bl_map_get(&sides[0].reached, older) || bl_map_get(&sides[1].reached, newer)))
        status =
            bl_fail(error, BL_NO, "cycle", "would make a cycle: %s is superseded by %s already",
                    bl_digest_text(newer).text, bl_digest_text(older).text);
    bl_map_free(&sides[0].reached);
    bl_map_free(&sides[1].reached);
    return status;
}

bl_status bl_succession_check(bl_view *view, const bl_reference *references, size_t count,
                              bl_error *error) {
    /* The subject is required, so it comes first. */
    if (count < 2 || references[1].role != BL_ROLE_REPLACEMENT)
        return BL_OK;
    if (bl_hash_equal(&references[0].digest, &references[1].digest))
        return bl_fail(error, BL_NO, "cycle", "would supersede a run by itself");
    return check(view, &references[0].digest, &references[1].digest, error);
}
