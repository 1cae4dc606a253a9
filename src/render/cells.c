#include "render/cells.h"

#include "base/text.h"

/* What a reader must not miss about an item, or NULL. */
static const char *mark_of(const cJSON *item) {
    if (bl_item_is_run(item)) {
        const char *alarm = bl_state_alarm(bl_text_at(item, "state"));
        const char *status = bl_text_at(item, "status");
        if (alarm || (strcmp(status, "passed") != 0 && strcmp(status, "valid") != 0))
            return alarm ? alarm : status;
    }
    return bl_flag_at(item, "relabel") ? "RELABEL" : NULL;
}

cJSON *bl_cell_title(bl_layout *layout, const cJSON *item) {
    bl_arena *arena = layout->arena;
    const char *title = bl_label_text(item), *mark = mark_of(item);
    const char *project = bl_item_is_run(item) ? bl_text_at(item, "project") : NULL;
    if (project && !strstr(title, project))
        title = bl_joined(arena, title, " · ", project);
    cJSON *cell = bl_layout_cell(layout, bl_joined(arena, mark, ": ", title));
    const char *digest = bl_flag_at(item, "relabel") ? NULL : bl_text_at(item, "digest");
    bl_layout_link(layout, cell, digest ? digest : bl_layout_index_ref(layout, item));
    return cell;
}

const char *bl_digest_start(bl_arena *arena, const cJSON *item) {
    const char *digest = bl_text_at(item, "digest");
    return bl_arena_printf(arena, "%.12s", digest ? strchr(digest, ':') + 1 : "");
}

cJSON *bl_cell_digest(bl_layout *layout, const cJSON *item) {
    return bl_layout_cell(layout, bl_digest_start(layout->arena, item));
}

cJSON *bl_cell_rank(bl_layout *layout, const cJSON *item, bool of) {
    return bl_layout_say(layout, layout->cells, "%s%s%s%s",
                         bl_count_at(item, "tied") > 1 ? "=" : "",
                         bl_grouped(bl_count_at(item, "rank")).text, of ? " of " : "",
                         of ? bl_grouped(bl_count_at(item, "of")).text : "");
}
