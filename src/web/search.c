/* Search: the filters of `find` as a form. */
#include "web/search.h"

#include "query/find.h"
#include "query/ref.h"
#include "render/list.h"

#include <inttypes.h>

/* Text that is also a REF leads to its record. It is only offered where there is more to show,
 * since "b200" is as much a GPU as the start of a digest. */
static bl_status follow_ref(bl_page_context *context, const char *text, bool only_suggest,
                            bl_error *error) {
    bl_arena *arena = context->arena;
    bl_logged entry;
    bl_status status = bl_page_context_resolve(context, text, false, &entry, error);
    if (status != BL_OK)
        return status == BL_NO && (only_suggest || bl_error_is(error, BL_E_NOT_FOUND)) ? BL_OK
                                                                                       : status;
    const char *path = text[0] == '@' ? bl_arena_printf(arena, "records/@%" PRIu64, entry.index)
                                      : bl_arena_printf(arena, "records/%s",
                                                        bl_digest_text(&entry.record.digest).text);
    bl_json_put_text(arena, context->model, "named", path);
    context->redirect = only_suggest ? NULL : path;
    return BL_OK;
}

static void put_choices(const bl_page_context *context, const cJSON *fields) {
    bl_arena *arena = context->arena;
    cJSON *kinds = bl_json_put_array(arena, context->model, "kinds");
    for (int kind = BL_KIND_UNKNOWN + 1; kind < BL_KIND_COUNT; kind++)
        bl_option_put(arena, kinds, bl_kind_name((bl_kind)kind), bl_json_text(fields, "kind"));
    cJSON *states = bl_json_put_array(arena, context->model, "states");
    for (int state = BL_STATE_ACTIVE; state <= BL_STATE_RETRACTED; state++)
        bl_option_put(arena, states, bl_state_name((bl_state)state), bl_json_text(fields, "state"));
}

/* Adds the filters that were filled in: as `fields` by name, and as `kept` for the next page. */
static bl_status read_filter(const bl_page_context *context, bl_filter *filter, bl_error *error) {
    bl_arena *arena = context->arena;
    cJSON *fields = bl_json_put_object(arena, context->model, "fields");
    cJSON *kept = bl_json_put_array(arena, context->model, "kept");
    const bl_filter_field *field = NULL;
    for (size_t i = 0; (field = bl_filter_field_at(i)); i++) {
        const char *value = bl_request_field(arena, context->request, field->name);
        if (!value || strcmp(field->name, "limit") == 0)
            continue;
        BL_TRY(bl_filter_set(filter, bl_str(field->name), value, error));
        if (strcmp(field->name, "start") == 0)
            continue;
        bl_json_put_text(arena, fields, field->name, value);
        bl_json_put_text(arena, bl_option_put(arena, kept, value, NULL), "name", field->name);
    }
    bl_json_put_bool(arena, context->model, "narrowed", cJSON_GetArraySize(kept) > !!filter->text);
    bl_json_put_bool(arena, context->model, "continued", filter->has_start);
    put_choices(context, fields);
    return BL_OK;
}

bl_status bl_search_page(bl_page_context *context, bl_error *error) {
    bl_filter filter = {.newest_first = true};
    cJSON *answer = NULL;
    BL_TRY(read_filter(context, &filter, error));
    BL_TRY(bl_query_find(context->snapshot, context->arena, &filter, &answer, error));
    bl_json_put_text(context->arena, context->model, "title", "Search");
    bl_layout_put(context, bl_layout_of_find(context->arena, answer));
    bl_json_put(context->model, "found", answer);
    bool only_suggest = bl_json_get(answer, "results")->child ||
                        cJSON_IsTrue(bl_json_get(context->model, "narrowed"));
    return filter.text ? follow_ref(context, filter.text, only_suggest, error) : BL_OK;
}
