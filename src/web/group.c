#include "web/group.h"

#include "query/rank.h"
#include "render/compare.h"
#include "render/group.h"
#include "web/plot.h"

#define PAGE_SIZE 50

/* What a serving group can be ordered by. */
static void put_metrics(const bl_page_context *context, const cJSON *group) {
    bl_arena *arena = context->arena;
    const char *current = bl_arena_printf(arena, "%s:%s", bl_json_text(group, "metric"),
                                          bl_json_text(group, "statistic"));
    cJSON *options = bl_json_put_array(arena, context->model, "metrics");
    const cJSON *metric = NULL;
    cJSON_ArrayForEach (metric, bl_json_get(group, "metrics")) {
        bl_option_put(arena, options, metric->valuestring, current);
    }
}

bl_status bl_ranking_page(bl_page_context *context, bl_error *error) {
    bl_arena *arena = context->arena;
    bl_group_page page = {.limit = PAGE_SIZE,
                          .metric = bl_request_field(arena, context->request, "metric")};
    BL_TRY(bl_offset_read(context, &page.offset, error));
    bl_logged run;
    cJSON *answer = NULL;
    BL_TRY(bl_page_context_resolve(context, context->ref, true, &run, error));
    BL_TRY(bl_query_group(context->snapshot, arena, &run, &page, &answer, error));

    bl_layout_put(context, bl_layout_of_group(arena, answer));
    bl_group_figure_put(arena, context->model, answer);
    bl_json_put(context->model, "group", answer);
    bl_json_put_text(arena, context->model, "metric", page.metric);
    if (cJSON_GetArraySize(bl_json_get(answer, "metrics")) > 1)
        put_metrics(context, answer);
    if (page.offset > 0)
        bl_json_put_uint(arena, context->model, "previous",
                         page.offset - BL_MIN(page.offset, PAGE_SIZE));
    return BL_OK;
}

bl_status bl_compare_page(bl_page_context *context, bl_error *error) {
    bl_arena *arena = context->arena;
    const char *with = bl_request_field(arena, context->request, "with");
    const char *metric = bl_request_field(arena, context->request, "metric");
    bl_logged a, b;
    cJSON *answer = NULL;
    BL_TRY(bl_page_context_resolve(context, context->ref, true, &a, error));
    if (with)
        BL_TRY(bl_page_context_resolve(context, with, true, &b, error));
    BL_TRY(
        bl_query_compare(context->snapshot, arena, &a, with ? &b : NULL, metric, &answer, error));
    bl_layout_put(context, bl_layout_of_compare(arena, answer));
    bl_json_put(context->model, "comparison", answer);
    return BL_OK;
}
