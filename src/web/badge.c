#include "web/badge.h"

#include "base/text.h"
#include "query/group.h"

/* In pixels. badge.svg stretches the text to fit, whatever the font. */
#define LABEL_WIDTH 64
#define LETTER_WIDTH 6
#define MARGIN 7

static const char *standing_text(bl_arena *arena, const bl_group *group, size_t position) {
    const bl_group_member *run = &group->runs.items[position];
    if (run->state != BL_STATE_ACTIVE)
        return bl_state_name(run->state);
    if (position >= group->ordered)
        return "not ranked";
    const char *word = !run->kernel ? "number" : run->tied > 1 ? "shared rank" : "rank";
    return bl_arena_printf(arena, "%s %s of %s", word,
                           bl_grouped(run->kernel ? run->rank : position + 1).text,
                           bl_grouped(group->ordered).text);
}

static const char *colour_of(const bl_group *group, size_t position) {
    const bl_group_member *run = &group->runs.items[position];
    if (run->state != BL_STATE_ACTIVE)
        return "#ab231c";
    if (position >= group->ordered)
        return "#59636c";
    return position == 0 || run->rank == 1 ? "#1b6b41" : "#1d5c96";
}

static void put_badge(bl_page_context *context, const bl_group *group, size_t position) {
    bl_arena *arena = context->arena;
    const char *text = standing_text(arena, group, position);
    size_t length = strlen(text) * LETTER_WIDTH;
    bl_json_put_text(arena, context->model, "text", text);
    bl_json_put_text(arena, context->model, "colour", colour_of(group, position));
    bl_json_put_uint(arena, context->model, "label", LABEL_WIDTH);
    bl_json_put_uint(arena, context->model, "start", LABEL_WIDTH + MARGIN);
    bl_json_put_uint(arena, context->model, "length", length);
    bl_json_put_uint(arena, context->model, "width", LABEL_WIDTH + MARGIN + length + MARGIN);
}

bl_status bl_badge_page(bl_page_context *context, bl_error *error) {
    bl_logged run;
    bl_group group;
    size_t position = 0;
    BL_TRY(bl_page_context_resolve(context, context->ref, true, &run, error));
    bl_status status =
        bl_group_read(context->snapshot, context->arena, &run.record, NULL, &group, error);
    if (status == BL_OK)
        status = bl_group_find(&group, &run.record.digest, &position, error);
    if (status == BL_OK)
        put_badge(context, &group, position);
    bl_group_free(&group);
    return status;
}
