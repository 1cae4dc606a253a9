/* The home page: who the log is, where it stands, and what it added last. */
#include "web/home.h"

#include "base/text.h"
#include "query/find.h"
#include "render/format.h"
#include "render/list.h"
#include "store/list.h"
#include "web/plot.h"

#define RECENT_ENTRIES 10
#define GROWTH_POINTS 80

static void put_keys(const bl_page_context *context) {
    cJSON *keys = bl_json_put_array(context->arena, context->model, "keys");
    for (bl_slice rest = bl_str(context->snapshot->settings.keys), key;
         bl_take_field(&rest, '\n', &key);)
        bl_json_put(keys, NULL, bl_json_new_text(context->arena, key));
}

/* Witnesses are named as the note names them. Only a reader's own policy can vouch for them. */
static void put_head(const bl_page_context *context) {
    bl_arena *arena = context->arena;
    const bl_checkpoint *checkpoint = &context->snapshot->head.checkpoint;
    cJSON *head = bl_json_put_object(arena, context->model, "head");
    bl_json_put_base64(arena, head, "root", &checkpoint->tree.root);
    bl_json_put_text(arena, head, "time", bl_head_time_text(arena, context->snapshot->head.time));
    bl_json_put(head, "note", bl_json_new_text(arena, checkpoint->note));
    cJSON *witnesses = bl_json_put_array(arena, head, "witnesses");
    bl_slice rest = checkpoint->signatures;
    bl_buf scratch = {0};
    for (bl_signature_line line; bl_take_signature(&rest, &scratch, &line);)
        if (!bl_slice_equal(line.name, checkpoint->origin))
            bl_json_put(witnesses, NULL, bl_json_new_text(arena, line.name));
    bl_buf_free(&scratch);
}

/* Evenly spaced heads, with the first and the last. */
static bl_status sample_heads(const bl_page_context *context, uint64_t heads, bl_plot *plot,
                              bl_error *error) {
    uint64_t count = BL_MIN(heads, GROWTH_POINTS);
    for (uint64_t i = 0; i < count; i++) {
        bl_head head;
        uint64_t position = i * (heads - 1) / (count - 1);
        BL_TRY(bl_head_get(context->snapshot->txn, context->arena, position, &head, error));
        uint64_t size = head.checkpoint.tree.size;
        const char *label =
            bl_arena_printf(context->arena, "%s: %s entries",
                            bl_head_time_text(context->arena, head.time), bl_grouped(size).text);
        *BL_PUSH(&plot->points) =
            (bl_plot_point){.position = position, .value = (double)size, .label = label};
    }
    return BL_OK;
}

static bl_status put_growth(const bl_page_context *context, bl_error *error) {
    bl_arena *arena = context->arena;
    uint64_t heads = bl_list_count(context->snapshot->txn, BL_LIST_HEADS);
    if (heads < 2)
        return BL_OK;
    bl_plot plot = {0};
    bl_status status = sample_heads(context, heads, &plot, error);
    if (status == BL_OK) {
        plot.from = bl_day_text(arena, plot.points.items[0].label);
        plot.to = bl_day_text(arena, plot.points.items[plot.points.count - 1].label);
        plot.caption =
            bl_arena_printf(arena, "entries at each of %s checkpoints", bl_grouped(heads).text);
        bl_json_put(context->model, "plot", bl_plot_figure(arena, &plot));
    }
    free(plot.points.items);
    return status;
}

bl_status bl_home_page(bl_page_context *context, bl_error *error) {
    bl_filter filter = {.newest_first = true, .limit = RECENT_ENTRIES};
    cJSON *recent = NULL;
    BL_TRY(bl_query_find(context->snapshot, context->arena, &filter, &recent, error));
    bl_json_put_text(context->arena, context->model, "title", "Transparency log");
    bl_layout_put(context, bl_layout_of_find(context->arena, recent));
    put_keys(context);
    put_head(context);
    return put_growth(context, error);
}
