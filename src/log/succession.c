#include "log/succession.h"

#include "base/map.h"

/* Adds to `reached` the runs that supersede the one at `position` in it. */
static bl_status add_successors(bl_view *view, bl_map *reached, size_t position, bl_error *error) {
    bl_arena arena = {0};
    const bl_logged *correction = NULL;
    bl_status status = bl_view_remarks(view, &arena, &reached->items[position].key, BL_ROLE_SUBJECT,
                                       BL_KIND_CORRECTION, &correction, error);
    for (; correction; correction = correction->next) {
        const bl_hash *successor = bl_record_reference(&correction->record, BL_ROLE_REPLACEMENT);
        if (successor)
            bl_map_put(reached, successor, 0);
    }
    bl_arena_free(&arena);
    return status;
}

static bl_status check(bl_view *view, const bl_hash *older, const bl_hash *newer, bl_error *error) {
    bl_arena arena = {0};
    bl_map reached = {0};
    const bl_logged *leading_here = NULL;
    bl_map_put(&reached, newer, 0);
    /* No path leads to a run that replaces none, which keeps a long chain linear. */
    bl_status status = bl_view_remarks(view, &arena, older, BL_ROLE_REPLACEMENT, BL_KIND_CORRECTION,
                                       &leading_here, error);
    for (size_t i = 0; status == BL_OK && leading_here && i < reached.count; i++)
        status = add_successors(view, &reached, i, error);
    if (status == BL_OK && bl_map_get(&reached, older))
        status =
            bl_fail(error, BL_NO, "cycle", "would make a cycle: %s is superseded by %s already",
                    bl_digest_text(newer).text, bl_digest_text(older).text);
    bl_map_free(&reached);
    bl_arena_free(&arena);
    return status;
}

bl_status bl_succession_check(bl_txn *txn, const bl_reference *references, size_t count,
                              bl_error *error) {
    /* The subject is required, so it comes first. */
    if (count < 2 || references[1].role != BL_ROLE_REPLACEMENT)
        return BL_OK;
    if (bl_hash_equal(&references[0].digest, &references[1].digest))
        return bl_fail(error, BL_NO, "cycle", "would supersede a run by itself");
    bl_view view = bl_view_of(txn);
    return check(&view, &references[0].digest, &references[1].digest, error);
}
