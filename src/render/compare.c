#include "render/compare.h"

#include "base/text.h"
#include "record/rank.h"
#include "render/layout_builder.h"

#include <math.h>

#define DIFFERENCE_MAX 60 /* bytes of a value */

/* One side's value, with the digits that tell it from the other's. */
static const char *value_text(bl_arena *arena, const cJSON *answer, const char *id) {
    const cJSON *item = bl_member_at(answer, id),
                *other = bl_member_at(answer, *id == 'a' ? "b" : "a");
    if (!bl_member_at(answer, "ratio"))
        return bl_amount_text(arena, item);
    return bl_distinct_quantity_text(arena, bl_member_at(item, "value")->valuedouble,
                                     bl_member_at(other, "value")->valuedouble,
                                     bl_text_at(item, "unit"));
}

/* Only an item of the compared group has an interval. */
static const char *interval_text(bl_arena *arena, const cJSON *item) {
    const cJSON *interval = bl_json_get(item, "interval");
    if (!cJSON_IsArray(interval))
        return NULL;
    double low = interval->child->valuedouble, high = interval->child->next->valuedouble;
    return bl_joined(arena, bl_distinct_quantity_text(arena, low, high, "ns"), " to ",
                     bl_distinct_quantity_text(arena, high, low, "ns"));
}

static void add_alerts(bl_layout *layout, const char *title, const cJSON *item) {
    const cJSON *correction = bl_member_at(item, "correction.manifest.spec");
    if (correction)
        bl_layout_link(layout,
                       bl_layout_say(layout, layout->alerts, "%s is %s", title,
                                     bl_correction_alarm(layout->arena, correction)),
                       bl_json_text(correction, "replacementDigest"));
    if (bl_flag_at(item, "relabel"))
        bl_layout_link(layout,
                       bl_layout_say(layout, layout->alerts,
                                     "%s is a relabel of a run that was logged before", title),
                       bl_text_at(item, "digest"));
}

static void add_side(bl_layout *layout, const char *id, const char *title, const cJSON *answer) {
    bl_arena *arena = layout->arena;
    const cJSON *item = bl_member_at(answer, id);
    const char *metric = bl_text_at(item, "metric");
    bl_layout_section(layout, id, title);
    bl_layout_link(layout, bl_layout_row(layout, "run", bl_label_text(item)),
                   bl_text_at(item, "digest"));
    bl_layout_row(layout, "project", bl_text_at(item, "project"));
    if (metric)
        bl_layout_row(layout, bl_metric_text(arena, metric, bl_text_at(item, "statistic")),
                      value_text(arena, answer, id));
    bl_layout_row(layout, "95% interval", interval_text(arena, item));
    bl_layout_row(layout, "standing", bl_standing_text(arena, item, bl_count_at(answer, "size")));
    bl_layout_row(layout, "hardware", bl_text_at(item, "hardware"));
    bl_layout_warn(layout, bl_layout_row(layout, "outputs", bl_unchecked_text(item)));
    bl_layout_row(layout, "evidence", bl_evidence_text(arena, item));
    bl_layout_row(layout, "observed", bl_day_text(arena, bl_text_at(item, "observedAt")));
    add_alerts(layout, title, item);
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

static void add_gap(bl_layout *layout, const cJSON *answer) {
    bl_arena *arena = layout->arena;
    const cJSON *ratio = bl_member_at(answer, "ratio"), *gap = bl_member_at(answer, "gapPercent");
    if (!ratio)
        return;
    const char *apart = gap && gap->valuedouble != 0
                            ? bl_arena_printf(arena, ", %s %s",
                                              bl_percent_text(arena, fabs(gap->valuedouble) / 100),
                                              gap->valuedouble > 0 ? "higher" : "lower")
                            : "";
    bl_layout_say(layout, layout->summary, "A is %s B: %s against %s%s",
                  bl_ratio_text(arena, ratio->valuedouble), value_text(arena, answer, "a"),
                  value_text(arena, answer, "b"), apart);
}

static const char *tie_reason(const char *tie) {
    if (strcmp(tie, "equal") == 0)
        return "their values are equal";
    return strcmp(tie, "intervals") == 0
               ? "their 95% confidence intervals overlap"
               : "one has the same value as a run that ties with the other";
}

static void add_verdict(bl_layout *layout, const cJSON *answer) {
    const cJSON *a = bl_member_at(answer, "a"), *b = bl_member_at(answer, "b");
    const char *better = bl_text_at(answer, "better"), *tie = bl_text_at(answer, "tie");
    add_gap(layout, answer);
    if (bl_count_at(a, "position") == bl_count_at(b, "position"))
        bl_layout_say(layout, layout->summary, "A and B are the same run%s",
                      better && bl_count_at(a, "position") == 1 ? ", the first of its group" : "");
    else if (!better)
        bl_layout_say(layout, layout->summary, "neither is better, since only ranked runs compete");
    else if (tie)
        bl_layout_say(layout, layout->summary, "they tie, because %s", tie_reason(tie));
    else
        bl_layout_say(layout, layout->summary, "%s is better: the group is ordered %s",
                      *better == 'a' ? "A" : "B", bl_direction_text(bl_flag_at(a, "descending")));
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
