#include "render/list.h"

#include "base/text.h"
#include "record/rank.h"
#include "render/cells.h"

#define SHAPE_MAX 120 /* bytes */

/* "26 to 50 of 1,764 matching records in this log at size 19,770" */
static bl_layout start_list(bl_arena *arena, const cJSON *answer, const char *noun) {
    uint64_t count = (uint64_t)cJSON_GetArraySize(bl_member_at(answer, "results"));
    uint64_t total = bl_count_at(answer, "total"), offset = bl_count_at(answer, "offset");
    const char *place = count == total ? ""
                        : count
                            ? bl_arena_printf(arena, "%s to %s of ", bl_grouped(offset + 1).text,
                                              bl_grouped(offset + count).text)
                            : "No more of the ";
    return bl_layout_new(arena, bl_arena_printf(arena, "%s%s in this log at size %s", place,
                                                total ? bl_counted(arena, total, noun)
                                                      : bl_arena_printf(arena, "No %ss", noun),
                                                bl_grouped(bl_count_at(answer, "size")).text));
}

static const char *shortened(bl_arena *arena, const char *text) {
    if (!text || strlen(text) <= SHAPE_MAX)
        return text;
    return bl_arena_printf(arena, "%.*s…", BL_SLICE_ARGS(bl_text_cut(bl_str(text), SHAPE_MAX)));
}

static void add_hardware(bl_layout *layout, const cJSON *item) {
    bl_layout_link_page(layout, bl_layout_cell(layout, bl_hardware_text(layout->arena, item)),
                        "hardware", bl_text_at(item, "hardware"), NULL);
}

static void add_record(bl_layout *layout, const cJSON *item) {
    bl_arena *arena = layout->arena;
    bool run = bl_item_is_run(item);
    bl_layout_line(layout, false);
    bl_layout_cell(layout, bl_layout_index_ref(layout, item));
    bl_cell_digest(layout, item);
    bl_layout_cell(layout, bl_text_at(item, "kind"));
    bl_layout_cell(layout, run ? bl_amount_text(arena, item) : NULL);
    if (run && bl_count_at(item, "rank"))
        bl_layout_link_page(layout, bl_cell_rank(layout, item, true), "groups",
                            bl_text_at(item, "group"), bl_text_at(item, "digest"));
    else
        bl_layout_cell(layout, NULL);
    if (run)
        add_hardware(layout, item);
    else
        bl_layout_cell(layout, NULL);
    bl_layout_cell(layout, run ? shortened(arena, bl_text_at(item, "shape")) : NULL);
    bl_layout_detail(layout, bl_cell_title(layout, item), run ? bl_unchecked_text(item) : NULL);
}

cJSON *bl_layout_of_find(bl_arena *arena, const cJSON *answer) {
    bl_layout layout = start_list(arena, answer, "matching record");
    const cJSON *item = bl_first_at(answer, "results");
    if (item) {
        bl_layout_section(&layout, "records", NULL);
        bl_layout_table(&layout, "#entry|digest|kind|#value|#rank|hardware|shape|title");
    }
    for (; item; item = item->next)
        add_record(&layout, item);
    return layout.json;
}

/* A workload's title often ends in its shape, which has a line of its own here. */
static void add_workload(bl_layout *layout, const cJSON *item) {
    const char *title = bl_text_at(item, "workloadTitle"), *shape = bl_text_at(item, "shape");
    const char *operation = bl_text_at(item, "operation");
    bool kernel = bl_kind_named(bl_text_at(item, "kind")) == BL_KIND_RUN;
    const char *name = operation && (kernel || !title) ? operation : title;
    if (!shape && name != title)
        shape = title;
    cJSON *cell = bl_layout_cell(layout, name ? name : "(workload not in this log)");
    bl_layout_link_page(layout, cell, "groups", bl_text_at(item, "group"),
                        bl_text_at(item, "digest"));
    bl_layout_detail(layout, cell, shortened(layout->arena, shape));
}

static const char *lead_text(bl_arena *arena, const cJSON *item) {
    const cJSON *lead = bl_member_at(item, "lead");
    if (!bl_member_at(item, "second"))
        return "alone";
    if (bl_flag_at(item, "shared"))
        return "tied";
    if (!lead)
        return NULL;
    return lead->valuedouble >= 2 ? bl_ratio_text(arena, lead->valuedouble)
                                  : bl_percent_text(arena, lead->valuedouble - 1);
}

static void add_leader(bl_layout *layout, const cJSON *item) {
    bl_arena *arena = layout->arena;
    const char *metric = bl_text_at(item, "metric");
    bool descending = bl_flag_at(item, "descending");
    bl_layout_line(layout, false);
    add_workload(layout, item);
    add_hardware(layout, item);
    cJSON *best = bl_layout_cell(layout, bl_amount_text(arena, item));
    if (metric)
        bl_layout_detail(layout, best,
                         bl_joined(arena, descending ? "highest" : NULL, " ",
                                   bl_metric_text(arena, metric, bl_text_at(item, "statistic"))));
    bl_layout_cell(layout, lead_text(arena, item));
    bl_layout_cell(layout, bl_grouped(bl_count_at(item, "count")).text);
    bl_layout_detail(
        layout, bl_cell_title(layout, item),
        bl_joined(arena, bl_digest_start(arena, item), " · ", bl_unchecked_text(item)));
}

cJSON *bl_layout_of_leaders(bl_arena *arena, const cJSON *answer) {
    bl_layout layout = start_list(arena, answer, "matching group");
    const cJSON *item = bl_first_at(answer, "results");
    if (item) {
        bl_layout_say(&layout, layout.summary,
                      "runs are compared only within a group: one workload, protocol, environment "
                      "and metric");
        bl_layout_say(
            &layout, layout.summary,
            "the best value is the lowest unless marked, and the lead is over the second run");
        bl_layout_section(&layout, "leaders", NULL);
        bl_layout_table(&layout, "workload|hardware|#best|#lead|#runs|leader");
    }
    for (; item; item = item->next)
        add_leader(&layout, item);
    return layout.json;
}
