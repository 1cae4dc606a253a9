#include "render/list.h"

#include "render/layout_builder.h"

#include "base/text.h"

#define DIFFERENCE_MAX 60 /* bytes of a value */

static const char *ratio_of(bl_arena *arena, const cJSON *object) {
    const cJSON *ratio = bl_member_at(object, "ratio");
    if (!cJSON_IsNumber(ratio))
        return NULL;
    return bl_arena_printf(arena, ratio->valuedouble < 0.1 ? "%.2g×" : "%.2f×", ratio->valuedouble);
}

static void add_digest(bl_layout *layout, const cJSON *item) {
    const char *digest = bl_text_at(item, "digest");
    bl_layout_link(
        layout,
        bl_layout_say(layout, layout->cells, "%.12s", digest ? strchr(digest, ':') + 1 : ""),
        digest);
}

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

/* The title, after what a reader must not miss, and with whose run it is unless it says so. */
static void add_title(bl_layout *layout, const cJSON *item, const char *ref) {
    const char *title = bl_label_text(item), *mark = mark_of(item);
    const char *project = bl_item_is_run(item) ? bl_text_at(item, "project") : NULL;
    bool credit = project && !strstr(title, project);
    bl_layout_link(layout,
                   bl_layout_say(layout, layout->cells, "%s%s%s%s%s", mark ? mark : "",
                                 mark ? ": " : "", title, credit ? " · " : "",
                                 credit ? project : ""),
                   ref);
}

static bool is_serving(const cJSON *group) {
    return bl_first_at(group, "metrics");
}

static void add_member(bl_layout *layout, const cJSON *group, const cJSON *item) {
    bl_arena *arena = layout->arena;
    uint64_t position = bl_count_at(item, "position");
    uint64_t place = is_serving(group) ? position : bl_count_at(item, "rank");
    bl_layout_line(layout, position == bl_count_at(group, "run.position"));
    bl_layout_cell(layout, position <= bl_count_at(group, "ranked") ? bl_grouped(place).text : "-");
    bl_layout_cell(layout, bl_amount_text(arena, item));
    bl_layout_cell(layout, ratio_of(arena, item));
    add_digest(layout, item);
    bl_layout_cell(layout, bl_day_text(arena, bl_text_at(item, "observedAt")));
    add_title(layout, item, bl_text_at(item, "digest"));
}

static void add_group_summary(bl_layout *layout, const cJSON *group) {
    const cJSON *run = bl_member_at(group, "run");
    uint64_t size = bl_count_at(group, "size"), count = bl_count_at(group, "count");
    uint64_t ranked = bl_count_at(group, "ranked"), position = bl_count_at(run, "position");
    if (is_serving(group) && position <= ranked)
        bl_layout_say(layout, layout->summary,
                      "the marked run is number %s of %s in this log at size %s",
                      bl_grouped(position).text, bl_grouped(ranked).text, bl_grouped(size).text);
    else
        bl_layout_say(layout, layout->summary, "the marked run has %s",
                      bl_standing_text(layout->arena, run, size));
    const char *metric = bl_text_at(group, "metric"), *key = bl_text_at(group, "comparisonKey");
    bl_layout_say(layout, layout->summary, "%s run%s on %s", bl_grouped(count).text,
                  count == 1 ? "" : "s",
                  bl_text_at(run, "hardware") ? bl_text_at(run, "hardware") : "unknown hardware");
    if (metric)
        bl_layout_say(layout, layout->summary, "by %s %s, %s first", bl_text_at(group, "statistic"),
                      metric, bl_flag_at(group, "descending") ? "highest" : "lowest");
    if (cJSON_GetArraySize(bl_member_at(group, "metrics")) > 1)
        bl_layout_say(layout, layout->summary, "its metrics: %s",
                      bl_value_text(layout->arena, bl_member_at(group, "metrics")));
    if (key)
        bl_layout_say(layout, layout->summary, "comparison key %s", key);
}

cJSON *bl_layout_of_group(bl_arena *arena, const cJSON *answer) {
    const char *title = bl_text_at(answer, "title");
    const cJSON *run = bl_member_at(answer, "run"), *results = bl_member_at(answer, "results");
    bl_layout layout = bl_layout_new(arena, title ? title : "Comparison group");
    add_group_summary(&layout, answer);
    bl_layout_section(&layout, "runs", NULL);
    bl_layout_table(&layout, is_serving(answer) ? "#order|#value|#vs first|digest|observed|run"
                                                : "#rank|#value|#vs first|digest|observed|run");
    /* The marked run is shown even where it belongs to another page. */
    uint64_t position = bl_count_at(run, "position"), last = bl_count_at(answer, "offset");
    if (position <= last)
        add_member(&layout, answer, run);
    for (const cJSON *item = results->child; item; item = item->next, last++)
        add_member(&layout, answer, item);
    if (position > last)
        add_member(&layout, answer, run);
    return layout.json;
}

static void add_side(bl_layout *layout, const char *id, const char *title, const cJSON *answer) {
    bl_arena *arena = layout->arena;
    const cJSON *item = bl_member_at(answer, id);
    bl_layout_section(layout, id, title);
    bl_layout_link(layout, bl_layout_row(layout, "run", bl_label_text(item)),
                   bl_text_at(item, "digest"));
    bl_layout_row(layout, "project", bl_text_at(item, "project"));
    if (bl_text_at(item, "metric"))
        bl_layout_row(layout,
                      bl_arena_printf(arena, "%s · %s", bl_text_at(item, "metric"),
                                      bl_text_at(item, "statistic")),
                      bl_amount_text(arena, item));
    bl_layout_row(layout, "standing", bl_standing_text(arena, item, bl_count_at(answer, "size")));
    bl_layout_row(layout, "hardware", bl_text_at(item, "hardware"));
    bl_layout_row(layout, "evidence", bl_evidence_text(arena, item));
    bl_layout_row(layout, "observed", bl_day_text(arena, bl_text_at(item, "observedAt")));
    const char *alarm = bl_state_alarm(bl_text_at(item, "state"));
    if (alarm)
        bl_layout_say(layout, layout->alerts, "%s is %s", title, alarm);
    if (bl_flag_at(item, "relabel"))
        bl_layout_link(layout,
                       bl_layout_say(layout, layout->alerts,
                                     "%s is a relabel of a run that was logged before", title),
                       bl_text_at(item, "digest"));
}

static void add_difference(bl_layout *layout, const cJSON *value) {
    bl_arena *arena = layout->arena;
    bl_hash digest;
    bl_slice text = bl_str(!value ? "(absent)" : bl_value_text(arena, value));
    if (bl_json_as_digest(value, &digest))
        bl_layout_cell(layout, bl_digest_short(arena, text.data));
    else
        bl_layout_say(layout, layout->cells, "%.*s%s",
                      BL_SLICE_ARGS(bl_text_cut(text, DIFFERENCE_MAX)),
                      text.size > DIFFERENCE_MAX ? "…" : "");
}

static void add_verdict(bl_layout *layout, const cJSON *answer) {
    bl_arena *arena = layout->arena;
    const cJSON *a = bl_member_at(answer, "a"), *b = bl_member_at(answer, "b");
    const char *ratio = ratio_of(arena, answer), *better = bl_text_at(answer, "better");
    if (ratio)
        bl_layout_say(layout, layout->summary, "A is %s B: %s against %s", ratio,
                      bl_amount_text(arena, a), bl_amount_text(arena, b));
    if (bl_count_at(a, "position") == bl_count_at(b, "position"))
        bl_layout_say(layout, layout->summary, "A and B are the same run%s",
                      better && bl_count_at(a, "position") == 1 ? ", the first of its group" : "");
    else if (!better)
        bl_layout_say(layout, layout->summary, "they are in one group, but not both in its order");
    else if (strcmp(better, "neither") == 0)
        bl_layout_say(layout, layout->summary, "they tie");
    else
        bl_layout_say(layout, layout->summary, "%s is better", *better == 'a' ? "A" : "B");
}

cJSON *bl_layout_of_compare(bl_arena *arena, const cJSON *answer) {
    bool comparable = bl_flag_at(answer, "comparable");
    bl_layout layout =
        bl_layout_new(arena, comparable ? "Comparison" : "These runs are not comparable");
    if (comparable)
        add_verdict(&layout, answer);
    add_side(&layout, "a", "A", answer);
    add_side(&layout, "b", "B", answer);
    if (comparable)
        return layout.json;
    const cJSON *difference = NULL;
    bl_layout_section(&layout, "differences", "What keeps them apart");
    bl_layout_table(&layout, "field|A|B");
    cJSON_ArrayForEach (difference, bl_member_at(answer, "differences")) {
        bl_layout_line(&layout, false);
        bl_layout_cell(&layout, bl_text_at(difference, "field"));
        add_difference(&layout, bl_member_at(difference, "a"));
        add_difference(&layout, bl_member_at(difference, "b"));
    }
    return layout.json;
}

cJSON *bl_layout_of_find(bl_arena *arena, const cJSON *answer) {
    const cJSON *results = bl_member_at(answer, "results"), *item = NULL;
    uint64_t count = (uint64_t)cJSON_GetArraySize(results);
    const char *noun = count == 1 ? "matching record" : "matching records";
    if (cJSON_IsNumber(bl_member_at(answer, "next")))
        noun = count ? "of the matching records" : "matching records so far";
    bl_layout layout =
        bl_layout_new(arena, bl_arena_printf(arena, "%s %s in this log at size %s",
                                             count ? bl_grouped(count).text : "No", noun,
                                             bl_grouped(bl_count_at(answer, "size")).text));
    if (!count)
        return layout.json;
    bl_layout_section(&layout, "records", NULL);
    bl_layout_table(&layout, "#entry|digest|kind|#value|#rank|title");
    cJSON_ArrayForEach (item, results) {
        const char *ref = bl_layout_index_ref(&layout, item);
        bl_layout_line(&layout, false);
        bl_layout_cell(&layout, ref);
        add_digest(&layout, item);
        bl_layout_cell(&layout, bl_text_at(item, "kind"));
        bl_layout_cell(&layout, bl_item_is_run(item) ? bl_amount_text(arena, item) : NULL);
        if (bl_item_is_run(item) && bl_count_at(item, "rank"))
            bl_layout_say(&layout, layout.cells, "%s of %s",
                          bl_grouped(bl_count_at(item, "rank")).text,
                          bl_grouped(bl_count_at(item, "of")).text);
        else
            bl_layout_cell(&layout, NULL);
        add_title(&layout, item, ref);
    }
    return layout.json;
}
