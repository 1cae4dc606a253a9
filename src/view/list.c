/* The sheets of several records: a group, a comparison and the results of a search. */
#include "view/compose.h"

#include "base/text.h"

#define DIFFERENCE_MAX 60 /* bytes of a value */

static const char *ratio_of(bl_arena *arena, const cJSON *object) {
    const cJSON *ratio = bl_member_at(object, "ratio");
    if (!cJSON_IsNumber(ratio))
        return NULL;
    return bl_arena_printf(arena, ratio->valuedouble < 0.1 ? "%.2g×" : "%.2f×", ratio->valuedouble);
}

static void add_digest(bl_sheet *sheet, const cJSON *item) {
    const char *digest = bl_text_at(item, "digest");
    bl_sheet_link(sheet,
                  bl_sheet_say(sheet, sheet->cells, "%.12s", digest ? strchr(digest, ':') + 1 : ""),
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
static void add_title(bl_sheet *sheet, const cJSON *item, const char *ref) {
    const char *title = bl_label_text(item), *mark = mark_of(item);
    const char *project = bl_item_is_run(item) ? bl_text_at(item, "project") : NULL;
    bool credit = project && !strstr(title, project);
    bl_sheet_link(sheet,
                  bl_sheet_say(sheet, sheet->cells, "%s%s%s%s%s", mark ? mark : "",
                               mark ? ": " : "", title, credit ? " · " : "", credit ? project : ""),
                  ref);
}

static bool is_serving(const cJSON *group) {
    return bl_first_at(group, "metrics");
}

static void add_member(bl_sheet *sheet, const cJSON *group, const cJSON *item) {
    bl_arena *arena = sheet->arena;
    uint64_t position = bl_count_at(item, "position");
    uint64_t place = is_serving(group) ? position : bl_count_at(item, "rank");
    bl_sheet_line(sheet, position == bl_count_at(group, "run.position"));
    bl_sheet_cell(sheet, position <= bl_count_at(group, "ranked") ? bl_grouped(place).text : "-");
    bl_sheet_cell(sheet, bl_amount_text(arena, item));
    bl_sheet_cell(sheet, ratio_of(arena, item));
    add_digest(sheet, item);
    bl_sheet_cell(sheet, bl_day_text(arena, bl_text_at(item, "observedAt")));
    add_title(sheet, item, bl_text_at(item, "digest"));
}

static void add_group_summary(bl_sheet *sheet, const cJSON *group) {
    const cJSON *run = bl_member_at(group, "run");
    uint64_t size = bl_count_at(group, "size"), count = bl_count_at(group, "count");
    uint64_t ranked = bl_count_at(group, "ranked"), position = bl_count_at(run, "position");
    if (is_serving(group) && position <= ranked)
        bl_sheet_say(sheet, sheet->summary,
                     "the marked run is number %s of %s in this log at size %s",
                     bl_grouped(position).text, bl_grouped(ranked).text, bl_grouped(size).text);
    else
        bl_sheet_say(sheet, sheet->summary, "the marked run has %s",
                     bl_standing_text(sheet->arena, run, size));
    const char *metric = bl_text_at(group, "metric"), *key = bl_text_at(group, "comparisonKey");
    bl_sheet_say(sheet, sheet->summary, "%s run%s on %s", bl_grouped(count).text,
                 count == 1 ? "" : "s",
                 bl_text_at(run, "hardware") ? bl_text_at(run, "hardware") : "unknown hardware");
    if (metric)
        bl_sheet_say(sheet, sheet->summary, "by %s %s, %s first", bl_text_at(group, "statistic"),
                     metric, bl_flag_at(group, "descending") ? "highest" : "lowest");
    if (cJSON_GetArraySize(bl_member_at(group, "metrics")) > 1)
        bl_sheet_say(sheet, sheet->summary, "its metrics: %s",
                     bl_value_text(sheet->arena, bl_member_at(group, "metrics")));
    if (key)
        bl_sheet_say(sheet, sheet->summary, "comparison key %s", key);
}

cJSON *bl_sheet_of_group(bl_arena *arena, const cJSON *answer) {
    const char *title = bl_text_at(answer, "title");
    const cJSON *run = bl_member_at(answer, "run"), *results = bl_member_at(answer, "results");
    bl_sheet sheet = bl_sheet_new(arena, title ? title : "Comparison group");
    add_group_summary(&sheet, answer);
    bl_sheet_section(&sheet, "runs", NULL);
    bl_sheet_table(&sheet, is_serving(answer) ? "#order|#value|#vs first|digest|observed|run"
                                              : "#rank|#value|#vs first|digest|observed|run");
    /* The marked run is shown even where it belongs to another page. */
    uint64_t position = bl_count_at(run, "position"), last = bl_count_at(answer, "offset");
    if (position <= last)
        add_member(&sheet, answer, run);
    for (const cJSON *item = results->child; item; item = item->next, last++)
        add_member(&sheet, answer, item);
    if (position > last)
        add_member(&sheet, answer, run);
    return sheet.json;
}

static void add_side(bl_sheet *sheet, const char *id, const char *title, const cJSON *answer) {
    bl_arena *arena = sheet->arena;
    const cJSON *item = bl_member_at(answer, id);
    bl_sheet_section(sheet, id, title);
    bl_sheet_link(sheet, bl_sheet_row(sheet, "run", bl_label_text(item)),
                  bl_text_at(item, "digest"));
    bl_sheet_row(sheet, "project", bl_text_at(item, "project"));
    if (bl_text_at(item, "metric"))
        bl_sheet_row(sheet,
                     bl_arena_printf(arena, "%s · %s", bl_text_at(item, "metric"),
                                     bl_text_at(item, "statistic")),
                     bl_amount_text(arena, item));
    bl_sheet_row(sheet, "standing", bl_standing_text(arena, item, bl_count_at(answer, "size")));
    bl_sheet_row(sheet, "hardware", bl_text_at(item, "hardware"));
    bl_sheet_row(sheet, "evidence", bl_evidence_text(arena, item));
    bl_sheet_row(sheet, "observed", bl_day_text(arena, bl_text_at(item, "observedAt")));
    const char *alarm = bl_state_alarm(bl_text_at(item, "state"));
    if (alarm)
        bl_sheet_say(sheet, sheet->alerts, "%s is %s", title, alarm);
    if (bl_flag_at(item, "relabel"))
        bl_sheet_link(sheet,
                      bl_sheet_say(sheet, sheet->alerts,
                                   "%s is a relabel of a run that was logged before", title),
                      bl_text_at(item, "digest"));
}

static void add_difference(bl_sheet *sheet, const cJSON *value) {
    bl_arena *arena = sheet->arena;
    bl_hash digest;
    bl_slice text = bl_str(!value ? "(absent)" : bl_value_text(arena, value));
    if (bl_json_as_digest(value, &digest))
        bl_sheet_cell(sheet, bl_digest_short(arena, text.data));
    else
        bl_sheet_say(sheet, sheet->cells, "%.*s%s",
                     BL_SLICE_ARGS(bl_text_cut(text, DIFFERENCE_MAX)),
                     text.size > DIFFERENCE_MAX ? "…" : "");
}

static void add_verdict(bl_sheet *sheet, const cJSON *answer) {
    bl_arena *arena = sheet->arena;
    const cJSON *a = bl_member_at(answer, "a"), *b = bl_member_at(answer, "b");
    const char *ratio = ratio_of(arena, answer), *better = bl_text_at(answer, "better");
    if (ratio)
        bl_sheet_say(sheet, sheet->summary, "A is %s B: %s against %s", ratio,
                     bl_amount_text(arena, a), bl_amount_text(arena, b));
    if (bl_count_at(a, "position") == bl_count_at(b, "position"))
        bl_sheet_say(sheet, sheet->summary, "A and B are the same run%s",
                     better && bl_count_at(a, "position") == 1 ? ", the first of its group" : "");
    else if (!better)
        bl_sheet_say(sheet, sheet->summary, "they are in one group, but not both in its order");
    else if (strcmp(better, "neither") == 0)
        bl_sheet_say(sheet, sheet->summary, "they tie");
    else
        bl_sheet_say(sheet, sheet->summary, "%s is better", *better == 'a' ? "A" : "B");
}

cJSON *bl_sheet_of_compare(bl_arena *arena, const cJSON *answer) {
    bool comparable = bl_flag_at(answer, "comparable");
    bl_sheet sheet =
        bl_sheet_new(arena, comparable ? "Comparison" : "These runs are not comparable");
    if (comparable)
        add_verdict(&sheet, answer);
    add_side(&sheet, "a", "A", answer);
    add_side(&sheet, "b", "B", answer);
    if (comparable)
        return sheet.json;
    const cJSON *difference = NULL;
    bl_sheet_section(&sheet, "differences", "What keeps them apart");
    bl_sheet_table(&sheet, "field|A|B");
    cJSON_ArrayForEach (difference, bl_member_at(answer, "differences")) {
        bl_sheet_line(&sheet, false);
        bl_sheet_cell(&sheet, bl_text_at(difference, "field"));
        add_difference(&sheet, bl_member_at(difference, "a"));
        add_difference(&sheet, bl_member_at(difference, "b"));
    }
    return sheet.json;
}

cJSON *bl_sheet_of_find(bl_arena *arena, const cJSON *answer) {
    const cJSON *results = bl_member_at(answer, "results"), *item = NULL;
    uint64_t count = (uint64_t)cJSON_GetArraySize(results);
    const char *noun = count == 1 ? "matching record" : "matching records";
    if (cJSON_IsNumber(bl_member_at(answer, "next")))
        noun = count ? "of the matching records" : "matching records so far";
    bl_sheet sheet =
        bl_sheet_new(arena, bl_arena_printf(arena, "%s %s in this log at size %s",
                                            count ? bl_grouped(count).text : "No", noun,
                                            bl_grouped(bl_count_at(answer, "size")).text));
    if (!count)
        return sheet.json;
    bl_sheet_section(&sheet, "records", NULL);
    bl_sheet_table(&sheet, "#entry|digest|kind|#value|#rank|title");
    cJSON_ArrayForEach (item, results) {
        const char *ref = bl_sheet_index_ref(&sheet, item);
        bl_sheet_line(&sheet, false);
        bl_sheet_cell(&sheet, ref);
        add_digest(&sheet, item);
        bl_sheet_cell(&sheet, bl_text_at(item, "kind"));
        bl_sheet_cell(&sheet, bl_item_is_run(item) ? bl_amount_text(arena, item) : NULL);
        if (bl_item_is_run(item) && bl_count_at(item, "rank"))
            bl_sheet_say(&sheet, sheet.cells, "%s of %s",
                         bl_grouped(bl_count_at(item, "rank")).text,
                         bl_grouped(bl_count_at(item, "of")).text);
        else
            bl_sheet_cell(&sheet, NULL);
        add_title(&sheet, item, ref);
    }
    return sheet.json;
}
