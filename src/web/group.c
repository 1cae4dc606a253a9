/* The pages of a comparison group, and of two runs side by side. */
#include "web/figure.h"
#include "web/page.h"

#include "query/query.h"
#include "view/sheet.h"

#define PAGE_SIZE 50

/* What a serving group can be ordered by. */
static void put_metrics(const bl_visit *visit, const cJSON *group) {
    bl_arena *arena = visit->arena;
    const char *current = bl_arena_printf(arena, "%s:%s", bl_json_text(group, "metric"),
                                          bl_json_text(group, "statistic"));
    cJSON *options = bl_json_put_array(arena, visit->model, "metrics");
    const cJSON *metric = NULL;
    cJSON_ArrayForEach (metric, bl_json_get(group, "metrics")) {
        bl_option_put(arena, options, metric->valuestring, current);
    }
}

bl_status bl_ranking_page(bl_visit *visit, bl_error *error) {
    bl_arena *arena = visit->arena;
    bl_group_page page = {.limit = PAGE_SIZE,
                          .metric = bl_request_field(arena, visit->request, "metric")};
    BL_TRY(bl_offset_read(visit, &page.offset, error));
    bl_logged run;
    cJSON *answer = NULL;
    BL_TRY(bl_visit_resolve(visit, visit->ref, true, &run, error));
    BL_TRY(bl_query_group(visit->view, arena, &run, &page, &answer, error));

    bl_sheet_put(visit, bl_sheet_of_group(arena, answer));
    bl_group_figure_put(arena, visit->model, answer);
    bl_json_put(visit->model, "group", answer);
    bl_json_put_text(arena, visit->model, "metric", page.metric);
    if (cJSON_GetArraySize(bl_json_get(answer, "metrics")) > 1)
        put_metrics(visit, answer);
    if (page.offset > 0)
        bl_json_put_uint(arena, visit->model, "previous",
                         page.offset - BL_MIN(page.offset, PAGE_SIZE));
    return BL_OK;
}

bl_status bl_compare_page(bl_visit *visit, bl_error *error) {
    bl_arena *arena = visit->arena;
    const char *with = bl_request_field(arena, visit->request, "with");
    const char *metric = bl_request_field(arena, visit->request, "metric");
    bl_logged a, b;
    cJSON *answer = NULL;
    BL_TRY(bl_visit_resolve(visit, visit->ref, true, &a, error));
    if (with)
        BL_TRY(bl_visit_resolve(visit, with, true, &b, error));
    BL_TRY(bl_query_compare(visit->view, arena, &a, with ? &b : NULL, metric, &answer, error));
    bl_sheet_put(visit, bl_sheet_of_compare(arena, answer));
    bl_json_put(visit->model, "comparison", answer);
    return BL_OK;
}
