#include "web/filter_form.h"

#include "query/question.h"
#include "web/link.h"

#define LIMIT_MAX 100

static bool is_among(const char *name, const char *names) {
    bl_slice rest = bl_str(names), candidate;
    while (bl_take_field(&rest, ' ', &candidate))
        if (bl_slice_is(candidate, name))
            return true;
    return false;
}

/* A value that is none of the choices, such as "run", becomes one, so that the form keeps it. */
static void put_choices(bl_arena *arena, cJSON *control, const char *name, const char *value) {
    bool kinds = strcmp(name, "kind") == 0, known = !value;
    if (!kinds && strcmp(name, "state") != 0)
        return;
    cJSON *options = bl_json_put_array(arena, control, "options");
    int first = kinds ? BL_KIND_UNKNOWN + 1 : BL_STATE_ACTIVE,
        end = kinds ? BL_KIND_COUNT : BL_STATE_RETRACTED + 1;
    for (int i = first; i < end; i++) {
        const char *choice = kinds ? bl_kind_name((bl_kind)i) : bl_state_name((bl_state)i);
        known = known || strcmp(choice, value) == 0;
        bl_option_put(arena, options, choice, value);
    }
    if (!known)
        bl_option_put(arena, options, value, value);
}

static void put_control(const bl_page_context *context, cJSON *controls, const char *name,
                        const char *value) {
    bl_arena *arena = context->arena;
    if (!value && !is_among(name, "kind hardware operation project source rank state since until"))
        return;
    cJSON *control = bl_json_put_object(arena, controls, NULL);
    bl_json_put_text(arena, control, "name", name);
    bl_json_put_text(arena, control, "value", value);
    /* Not a date field, which would drop a value such as "2026-04". */
    bl_json_put_text(arena, control, "hint",
                     is_among(name, "since until") ? "2026-04-14"
                     : is_among(name, "rank")      ? "1, or 1-3"
                                                   : NULL);
    put_choices(arena, control, name, value);
}

static void put_ignored(const bl_page_context *context) {
    cJSON *ignored = bl_json_put_array(context->arena, context->model, "ignored");
    const cJSON *given = NULL;
    cJSON_ArrayForEach (given, context->request->fields) {
        size_t i = 0;
        while (bl_filter_field_at(i) && strcmp(bl_filter_field_at(i)->name, given->string) != 0)
            i++;
        if (!bl_filter_field_at(i))
            bl_json_put_text(context->arena, ignored, NULL, given->string);
    }
}

bl_status bl_filter_form_read(bl_page_context *context, bl_filter *filter, bl_error *error) {
    bl_arena *arena = context->arena;
    cJSON *fields = bl_json_put_object(arena, context->model, "fields");
    cJSON *controls = bl_json_put_array(arena, context->model, "controls");
    cJSON *active = bl_json_put_array(arena, context->model, "active");
    const bl_filter_field *field = NULL;
    bl_status status = BL_OK;
    for (size_t i = 0; (field = bl_filter_field_at(i)); i++) {
        const char *name = field->name, *value = bl_request_field(arena, context->request, name);
        if (value && status == BL_OK)
            status = bl_filter_set(filter, bl_str(name), value, error);
        bl_json_put_text(arena, fields, name, value);
        if (is_among(name, "text start offset"))
            continue;
        put_control(context, controls, name, value);
        if (!value)
            continue;
        cJSON *shown = bl_json_put_object(arena, active, NULL);
        bl_json_put_text(arena, shown, "name", name);
        bl_json_put_text(arena, shown, "value", value);
        bl_json_put_text(arena, shown, "without", bl_query_with(context, name, NULL));
    }
    const char *keywords = bl_question_keywords(arena, filter->text);
    bl_json_put_text(arena, context->model, "keywords", keywords == filter->text ? NULL : keywords);
    filter->text = keywords;
    filter->limit = BL_MIN(filter->limit, LIMIT_MAX);
    bl_json_put_bool(arena, context->model, "narrowed", active->child);
    bl_json_put_text(arena, context->model, "query", bl_query_with(context, "offset", NULL));
    put_ignored(context);
    return status;
}
