/* Search: the filters of `find` as a form. */
#include "web/page.h"

#include "query/find.h"
#include "query/ref.h"
#include "view/sheet.h"

#include <inttypes.h>

/* Text that is also a REF leads to its record. It is only offered where there is more to show,
 * since "b200" is as much a GPU as the start of a digest. */
static bl_status follow_ref(bl_visit *visit, const char *text, bool only_offer, bl_error *error) {
    bl_arena *arena = visit->arena;
    bl_logged entry;
    bl_status status = bl_visit_resolve(visit, text, false, &entry, error);
    if (status != BL_OK)
        return status == BL_NO && (only_offer || bl_error_is(error, "not-found")) ? BL_OK : status;
    const char *path = text[0] == '@' ? bl_arena_printf(arena, "records/@%" PRIu64, entry.index)
                                      : bl_arena_printf(arena, "records/%s",
                                                        bl_digest_text(&entry.record.digest).text);
    bl_json_put_text(arena, visit->model, "named", path);
    visit->redirect = only_offer ? NULL : path;
    return BL_OK;
}

static void put_choices(const bl_visit *visit, const cJSON *fields) {
    bl_arena *arena = visit->arena;
    cJSON *kinds = bl_json_put_array(arena, visit->model, "kinds");
    for (int kind = BL_KIND_UNKNOWN + 1; kind < BL_KIND_COUNT; kind++)
        bl_option_put(arena, kinds, bl_kind_name((bl_kind)kind), bl_json_text(fields, "kind"));
    cJSON *states = bl_json_put_array(arena, visit->model, "states");
    for (int state = BL_STATE_ACTIVE; state <= BL_STATE_RETRACTED; state++)
        bl_option_put(arena, states, bl_state_name((bl_state)state), bl_json_text(fields, "state"));
}

/* Adds the filters that were filled in: as `fields` by name, and as `kept` for the next page. */
static bl_status read_filter(const bl_visit *visit, bl_filter *filter, bl_error *error) {
    bl_arena *arena = visit->arena;
    cJSON *fields = bl_json_put_object(arena, visit->model, "fields");
    cJSON *kept = bl_json_put_array(arena, visit->model, "kept");
    const bl_filter_field *field = NULL;
    for (size_t i = 0; (field = bl_filter_field_at(i)); i++) {
        const char *value = bl_request_field(arena, visit->request, field->name);
        if (!value || strcmp(field->name, "limit") == 0)
            continue;
        BL_TRY(bl_filter_set(filter, bl_str(field->name), value, error));
        if (strcmp(field->name, "start") == 0)
            continue;
        bl_json_put_text(arena, fields, field->name, value);
        bl_json_put_text(arena, bl_option_put(arena, kept, value, NULL), "name", field->name);
    }
    bl_json_put_bool(arena, visit->model, "narrowed", cJSON_GetArraySize(kept) > !!filter->text);
    bl_json_put_bool(arena, visit->model, "continued", filter->has_start);
    put_choices(visit, fields);
    return BL_OK;
}

bl_status bl_search_page(bl_visit *visit, bl_error *error) {
    bl_filter filter = {.newest_first = true};
    cJSON *answer = NULL;
    BL_TRY(read_filter(visit, &filter, error));
    BL_TRY(bl_query_find(visit->view, visit->arena, &filter, &answer, error));
    bl_json_put_text(visit->arena, visit->model, "title", "Search");
    bl_sheet_put(visit, bl_sheet_of_find(visit->arena, answer));
    bl_json_put(visit->model, "found", answer);
    bool only_offer = bl_json_get(answer, "results")->child ||
                      cJSON_IsTrue(bl_json_get(visit->model, "narrowed"));
    return filter.text ? follow_ref(visit, filter.text, only_offer, error) : BL_OK;
}
