#include "server/pages.h"

#include "web/failure.h"

bl_page_request bl_page_request_of(const bl_serving *serving, bl_exchange *exchange,
                                   const cJSON *fields) {
    bl_arena *arena = &exchange->arena;
    const char *sent = bl_arena_copy(arena, exchange->path), *argument = exchange->argument;
    return (bl_page_request){.path = argument && *argument ? bl_arena_printf(arena, "/%s", argument)
                                                           : sent,
                             .address = sent,
                             .fields = fields,
                             .writable = serving->writer != NULL,
                             .memo = serving->memo};
}

void bl_answer_page(bl_exchange *exchange, const bl_page *page) {
    bl_answer_text(exchange, page->status, page->content_type, page->body);
    exchange->answer.cache = page->cache_control;
    exchange->answer.policy = page->policy;
    exchange->answer.location = page->location;
    exchange->answer.compress = true;
}

static bl_status read_page(const bl_serving *serving, bl_snapshot *snapshot, bl_exchange *exchange,
                           bl_error *error) {
    bl_page_request request = bl_page_request_of(serving, exchange, exchange->query);
    bl_page page;
    if (bl_web_render(snapshot, &exchange->arena, &request, &page, error) == BL_TROUBLE)
        exchange->trouble = bl_arena_copy(&exchange->arena, bl_str(error->message));
    bl_answer_page(exchange, &page);
    return BL_OK;
}

bl_status bl_get_page(void *context, bl_exchange *exchange, bl_error *error) {
    return bl_serving_read(context, BL_LATEST, read_page, exchange, error);
}

void bl_explain_error(void *context, bl_exchange *exchange, const bl_error *error) {
    bool for_page = exchange->route && exchange->route->handle == bl_get_page &&
                    !bl_error_is(error, BL_E_METHOD);
    if (!exchange->accepts_html && !for_page)
        return;
    bl_page_request request = bl_page_request_of(context, exchange, NULL);
    bl_page_context failed = bl_page_context_start(NULL, &exchange->arena, &request);
    bl_page page = bl_failure_page(&failed, error);
    page.status = exchange->answer.status;
    bl_answer_page(exchange, &page);
}
