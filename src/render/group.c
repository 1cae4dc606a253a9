#include "render/group.h"

#include "base/text.h"
#include "render/cells.h"

#include <math.h>

static bool is_serving(const cJSON *group) {
    return bl_first_at(group, "metrics");
}

/* With the digits that tell it from the nearer of its neighbours in the list. */
static const char *member_value_text(bl_arena *arena, const cJSON *item, const cJSON *before,
                                     const cJSON *after) {
    const cJSON *neighbours[] = {before, after};
    double value = cJSON_GetNumberValue(bl_member_at(item, "value")), nearest = INFINITY;
    for (size_t i = 0; i < BL_COUNT(neighbours); i++) {
        double other = cJSON_GetNumberValue(bl_json_get(neighbours[i], "value"));
        if (other != value && fabs(other - value) < fabs(nearest - value))
            nearest = other;
    }
    return isinf(nearest)
               ? bl_amount_text(arena, item)
               : bl_distinct_quantity_text(arena, value, nearest, bl_text_at(item, "unit"));
}

static void add_member(bl_layout *layout, const cJSON *group, const cJSON *item, const char *value,
                       bool marked) {
    bl_arena *arena = layout->arena;
    uint64_t position = bl_count_at(item, "position");
    const cJSON *ratio = bl_member_at(item, "ratio");
    const cJSON *correction = bl_member_at(item, "correction.manifest.spec");
    bl_layout_line(layout, marked);
    if (position > bl_count_at(group, "ranked"))
        bl_layout_cell(layout, "-");
    else if (is_serving(group))
        bl_layout_cell(layout, bl_grouped(position).text);
    else
        bl_cell_rank(layout, item, false);
    bl_layout_cell(layout, value);
    cJSON *cell = bl_layout_cell(layout, ratio ? bl_ratio_text(arena, ratio->valuedouble) : NULL);
    if (ratio && position > 1)
        bl_layout_link_page(layout, cell, "compare", bl_text_at(item, "digest"), NULL);
    bl_cell_digest(layout, item);
    bl_layout_cell(layout, bl_day_text(arena, bl_text_at(item, "observedAt")));
    bl_layout_detail(layout, bl_cell_title(layout, item),
                     correction ? bl_correction_text(arena, correction) : NULL);
}

static void add_standing(bl_layout *layout, const cJSON *group) {
    const cJSON *run = bl_member_at(group, "run");
    uint64_t size = bl_count_at(group, "size"), ranked = bl_count_at(group, "ranked");
    uint64_t position = bl_count_at(run, "position");
    if (is_serving(group) && position <= ranked)
        bl_layout_say(layout, layout->summary,
                      "the marked run is number %s of %s in this log at size %s",
                      bl_grouped(position).text, bl_grouped(ranked).text, bl_grouped(size).text);
    else
        bl_layout_say(layout, layout->summary, "the marked run has %s",
                      bl_standing_text(layout->arena, run, size));
}

static bool has_tie(const cJSON *group) {
    const cJSON *item = bl_first_at(group, "results");
    while (item && bl_count_at(item, "tied") < 2)
        item = item->next;
    return item;
}

/* What all the runs of a group share, from one of them. */
static void add_setting(bl_layout *layout, const cJSON *item) {
    bool serving = bl_kind_named(bl_text_at(item, "kind")) == BL_KIND_SERVING_RUN;
    bl_layout_link_page(layout,
                        bl_layout_row(layout, "hardware", bl_hardware_text(layout->arena, item)),
                        "hardware", bl_text_at(item, "hardware"), NULL);
    bl_layout_link(
        layout,
        bl_layout_row(layout, serving ? "model" : "operation", bl_text_at(item, "operation")),
        bl_text_at(item, "operationDigest"));
    bl_layout_row(layout, serving ? "rules" : "shape", bl_text_at(item, "shape"));
}

static void add_summary(bl_layout *layout, const cJSON *group) {
    bl_arena *arena = layout->arena;
    const cJSON *run = bl_member_at(group, "run"), *metrics = bl_member_at(group, "metrics");
    const char *hardware = bl_text_at(run, "hardware"), *order = bl_order_text(arena, group);
    bl_layout_say(layout, layout->summary, "%s on %s%s%s",
                  bl_counted(arena, bl_count_at(group, "count"), "run"),
                  hardware ? hardware : "unknown hardware", order ? ", " : "", order ? order : "");
    if (has_tie(group))
        bl_layout_say(layout, layout->summary,
                      "\"=\" marks a shared rank: the values are equal, or their 95%% confidence "
                      "intervals overlap");
    if (bl_unchecked_text(run))
        bl_layout_warn(layout,
                       bl_layout_say(layout, layout->summary, "%s: the harness compares no outputs",
                                     bl_unchecked_text(run)));
    add_setting(layout, run);
    if (cJSON_GetArraySize(metrics) > 1)
        bl_layout_row(layout, "metrics", bl_value_text(arena, metrics));
    bl_layout_row(layout, "comparison key", bl_text_at(group, "comparisonKey"));
}

static cJSON *layout_of_group(bl_arena *arena, const cJSON *answer, bool marks) {
    const char *title = bl_text_at(answer, "title");
    const cJSON *run = bl_member_at(answer, "run");
    bl_layout layout = bl_layout_new(arena, title ? title : "Comparison group");
    if (marks)
        add_standing(&layout, answer);
    add_summary(&layout, answer);
    bl_layout_section(&layout, "runs", NULL);
    bl_layout_table(&layout, is_serving(answer) ? "#order|#value|#vs first|digest|observed|run"
                                                : "#rank|#value|#vs first|digest|observed|run");
    /* The marked run is shown even where it belongs to another page. */
    uint64_t marked = marks ? bl_count_at(run, "position") : 0,
             last = bl_count_at(answer, "offset");
    if (marks && marked <= last)
        add_member(&layout, answer, run, bl_amount_text(arena, run), true);
    for (const cJSON *item = bl_first_at(answer, "results"), *before = NULL; item;
         before = item, item = item->next)
        add_member(&layout, answer, item, member_value_text(arena, item, before, item->next),
                   ++last == marked);
    if (marked > last)
        add_member(&layout, answer, run, bl_amount_text(arena, run), true);
    return layout.json;
}

cJSON *bl_layout_of_group(bl_arena *arena, const cJSON *answer) {
    return layout_of_group(arena, answer, true);
}

cJSON *bl_layout_of_whole_group(bl_arena *arena, const cJSON *answer) {
    return layout_of_group(arena, answer, false);
}

/* Why a record's date is in doubt, or NULL. */
static const char *doubts_of(bl_arena *arena, const cJSON *item) {
    const char *text = NULL;
    for (const cJSON *mark = bl_first_at(item, "marks"); mark; mark = mark->next)
        text = bl_joined(arena, text, "; ",
                         strcmp(mark->valuestring, "future") == 0
                             ? "future: dated over a day after it was logged"
                             : "late-record: logged over 30 days after its date, and displaces a "
                               "run that was logged before");
    return text;
}

static void add_holder(bl_layout *layout, const cJSON *item, const cJSON *before) {
    bl_arena *arena = layout->arena;
    const char *unit = bl_text_at(item, "unit"), *logged = bl_text_at(item, "logged.time");
    const char *sealed = bl_text_at(item, "sealed"), *doubts = doubts_of(arena, item);
    double value = cJSON_GetNumberValue(bl_member_at(item, "value"));
    double earlier = before ? cJSON_GetNumberValue(bl_member_at(before, "value")) : value;
    double change = (value - earlier) / earlier;
    bl_layout_line(layout, false);
    bl_layout_cell(layout, bl_day_text(arena, bl_text_at(item, "observedAt")));
    bl_layout_detail(layout,
                     bl_layout_cell(layout, logged ? bl_day_text(arena, logged) : "unknown"),
                     sealed ? bl_joined(arena, "sealed", " ", bl_day_text(arena, sealed)) : NULL);
    bl_layout_cell(layout, bl_distinct_quantity_text(arena, value, earlier, unit));
    bl_layout_cell(layout, before && earlier > 0 && isfinite(change)
                               ? bl_joined(arena, change < 0 ? "-" : "+", "",
                                           bl_percent_text(arena, fabs(change)))
                               : NULL);
    bl_cell_digest(layout, item);
    cJSON *title = bl_cell_title(layout, item);
    bl_layout_detail(layout, title, doubts);
    bl_layout_warn(layout, doubts ? title : NULL);
}

cJSON *bl_layout_of_history(bl_arena *arena, const cJSON *answer) {
    const char *title = bl_text_at(answer, "title"), *order = bl_order_text(arena, answer);
    const cJSON *item = bl_first_at(answer, "results"), *before = NULL;
    uint64_t total = bl_count_at(answer, "total");
    bl_layout layout = bl_layout_new(arena, title ? title : "Comparison group");
    bl_layout_say(
        &layout, layout.summary, "%s held first place in this log at size %s%s%s",
        total ? bl_joined(arena, bl_counted(arena, total, "run"), " ", total == 1 ? "has" : "have")
              : "no run has",
        bl_grouped(bl_count_at(answer, "size")).text, order ? ", " : "", order ? order : "");
    if (!item)
        return layout.json;
    bl_layout_say(&layout, layout.summary,
                  "\"observed\" is the date that the run claims, and \"logged\" is when the log "
                  "says it arrived");
    if (bl_unchecked_text(item))
        bl_layout_warn(&layout,
                       bl_layout_say(&layout, layout.summary, "%s", bl_unchecked_text(item)));
    add_setting(&layout, item);
    bl_layout_section(&layout, "holders", NULL);
    bl_layout_table(&layout, "observed|logged|#record|#change|digest|holder");
    for (; item; before = item, item = item->next)
        add_holder(&layout, item, before);
    return layout.json;
}
