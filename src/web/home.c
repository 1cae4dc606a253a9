#include "web/home.h"

#include "base/text.h"
#include "query/leaders.h"
#include "query/overview.h"
#include "render/format.h"
#include "render/list.h"
#include "store/list.h"
#include "web/link.h"
#include "web/memo.h"
#include "web/plot.h"
#include "web/static_lookup.h"

#define RECENT_ENTRIES 10
#define GROWTH_POINTS 80
#define NAMES_SHOWN 8
#define BROWSE_MAX 1000 /* of each list; a static site has no search, so it lists all */
#define EXAMPLES 4
#define EXAMPLE_GROUPS 24 /* that are looked at for them */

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

/* Evenly spaced checkpoints, with the first and the last. */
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
            (bl_plot_point){.position = (double)position, .value = (double)size, .label = label};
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

static void put_list(bl_page_context *context, const cJSON *answer, const char *id,
                     const char *title, uint64_t shown, cJSON *sections) {
    bl_arena *arena = context->arena;
    const cJSON *line = bl_first_at(answer, id);
    if (!line)
        return;
    uint64_t total = bl_count_at(bl_member_at(answer, "totals"), id), count = 0;
    cJSON *section = bl_json_put_object(arena, sections, NULL),
          *lines = bl_json_put_array(arena, section, "lines");
    for (; line && count < shown; line = line->next, count++) {
        const char *digest = bl_json_text(line, "digest"),
                   *text = bl_text_at(line, digest ? "title" : "name");
        if (!text)
            continue;
        cJSON *link = bl_json_put_object(arena, lines, NULL);
        bl_json_put_text(arena, link, "text", text);
        bl_json_put_text(arena, link, "href",
                         bl_href(context, digest ? "records" : id, digest ? digest : text, NULL));
        bl_json_put_uint(arena, link, "runs", bl_count_at(line, "runs"));
    }
    bl_json_put_text(arena, section, "id", id);
    bl_json_put_text(arena, section, "title", title);
    bl_json_put_uint(arena, section, "total", total);
    if (count < total && shown < BROWSE_MAX)
        bl_json_put_text(arena, section, "more",
                         bl_joined(arena, bl_href(context, "browse", NULL, NULL), "#", id));
    bl_json_put_bool(arena, section, "cut", count < total && shown >= BROWSE_MAX);
}

bl_status bl_overview_put(bl_page_context *context, uint64_t limit, uint64_t shown, cJSON **answer,
                          bl_error *error) {
    BL_TRY(bl_page_recall(context, bl_search_overview, limit, answer, error));
    cJSON *sections = bl_json_put_array(context->arena, context->model, "overview");
    put_list(context, *answer, "hardware", "Hardware", shown, sections);
    put_list(context, *answer, "operations", "Operations", shown, sections);
    put_list(context, *answer, "models", "Models", shown, sections);
    put_list(context, *answer, "projects", "Projects", shown, sections);
    return BL_OK;
}

/* Searches that find something: the operation and the hardware of the most contested groups, each
 * on other hardware than those before. */
static bl_status put_examples(bl_page_context *context, bl_error *error) {
    bl_arena *arena = context->arena;
    cJSON *answer = NULL, *examples = bl_json_put_array(arena, context->model, "examples");
    const char *used[EXAMPLES];
    size_t count = 0;
    BL_TRY(bl_page_recall(context, bl_search_leaders, EXAMPLE_GROUPS, &answer, error));
    for (const cJSON *item = bl_first_at(answer, "results"); item && count < EXAMPLES;
         item = item->next) {
        const char *operation = bl_text_at(item, "operation"),
                   *hardware = bl_text_at(item, "hardware");
        bool fresh = operation && hardware;
        for (size_t i = 0; fresh && i < count; i++)
            fresh = strcmp(used[i], hardware) != 0;
        if (!fresh)
            continue;
        used[count++] = hardware;
        const char *last_word = strrchr(hardware, ' ');
        bl_json_put_text(arena, examples, NULL,
                         bl_joined(arena, operation, " ", last_word ? &last_word[1] : hardware));
    }
    return BL_OK;
}

bl_status bl_home_page(bl_page_context *context, bl_error *error) {
    bl_arena *arena = context->arena;
    cJSON *recent = NULL, *overview = NULL;
    BL_TRY(bl_page_ask(context, bl_search_find,
                       (bl_filter){.newest_first = true, .limit = RECENT_ENTRIES}, &recent, error));
    BL_TRY(bl_overview_put(context, NAMES_SHOWN, NAMES_SHOWN, &overview, error));
    if (!context->request->static_site)
        BL_TRY(put_examples(context, error));
    bl_json_put_text(arena, context->model, "title", "Benchmark results");
    uint64_t counted = bl_count_at(overview, "size");
    const char *when =
        counted < context->snapshot->size
            ? bl_arena_printf(arena, ", as counted at size %s", bl_grouped(counted).text)
            : "";
    bl_json_put_text(
        arena, context->model, "holds",
        bl_arena_printf(arena, "%s of %s and %s, on %s of hardware%s.",
                        bl_counted(arena, bl_count_at(overview, "runs"), "benchmark run"),
                        bl_counted(arena, bl_count_at(overview, "totals.operations"), "operation"),
                        bl_counted(arena, bl_count_at(overview, "totals.models"), "served model"),
                        bl_counted(arena, bl_count_at(overview, "totals.hardware"), "kind"), when));
    bl_layout_put(context, bl_layout_of_find(arena, recent));
    put_keys(context);
    put_head(context);
    return put_growth(context, error);
}

bl_status bl_browse_page(bl_page_context *context, bl_error *error) {
    uint64_t limit = context->request->static_site ? UINT64_MAX : BROWSE_MAX;
    cJSON *overview = NULL;
    bl_json_put_text(context->arena, context->model, "title", "What is benchmarked");
    bl_json_put_uint(context->arena, context->model, "chunks",
                     bl_lookup_chunks(context->snapshot->size));
    return bl_overview_put(context, limit, limit, &overview, error);
}
