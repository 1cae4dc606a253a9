#include "web/form.h"

#include "base/clock.h"

#define ISSUE "issue"

static const struct {
    const char *type, *label;
} note_types[] = {{"reproduced", "I reproduced it"},
                  {"could_not_reproduce", "I could not reproduce it"},
                  {"environment_note", "A note on the environment"},
                  {"regression_observed", "I observed a regression"}};

static const char *const typed_fields[] = {"note", "evidenceUrl", "observedLatency", "environment"};

static cJSON *form_new(bl_arena *arena, const char *subject, const char *type) {
    cJSON *form = bl_json_new(arena, cJSON_Object);
    bl_json_put_text(arena, form, "subject", subject);
    bl_json_put_bool(arena, form, "issue", type && strcmp(type, ISSUE) == 0);
    cJSON *types = bl_json_put_array(arena, form, "types");
    for (size_t i = 0; i < BL_COUNT(note_types); i++)
        bl_json_put_text(arena, bl_option_put(arena, types, note_types[i].type, type), "label",
                         note_types[i].label);
    return form;
}

void bl_forms_put(bl_arena *arena, cJSON *parent, const char *subject) {
    cJSON *forms = bl_json_put_array(arena, parent, "forms");
    bl_json_put(forms, NULL, form_new(arena, subject, NULL));
    bl_json_put(forms, NULL, form_new(arena, subject, ISSUE));
}

/* Browsers send each line break of a <textarea> as CRLF. */
static const char *without_returns(bl_arena *arena, const char *text) {
    bl_buf kept = {0};
    for (bl_slice rest = bl_str(text ? text : ""), part; bl_take_field(&rest, '\r', &part);)
        bl_buf_add(&kept, part);
    return bl_arena_adopt(arena, &kept).data;
}

static bool subject_of(const bl_page_request *request, bl_hash *subject) {
    return bl_json_as_digest(bl_json_get(request->fields, "subject"), subject);
}

bl_status bl_web_form_manifest(bl_arena *arena, const bl_page_request *request, const char *author,
                               uint64_t time, cJSON **manifest, bl_error *error) {
    bl_time_text now = bl_time_format(time);
    bl_attestation attestation = {
        .type = bl_request_field(arena, request, "type"),
        .author = author,
        .attested_at = now.text,
        .note = without_returns(arena, bl_request_field(arena, request, "note")),
        .evidence_url = bl_request_field(arena, request, "evidenceUrl"),
        .observed_latency = bl_request_field(arena, request, "observedLatency"),
        .environment = bl_request_field(arena, request, "environment")};
    if (!subject_of(request, &attestation.subject) || !attestation.type)
        return bl_fail(error, BL_NO, BL_E_FORM,
                       "the form names no run or no type; use the one on the run's page");
    *manifest = bl_attestation_manifest(arena, &attestation);
    return BL_OK;
}

bl_page bl_web_form_accepted(bl_arena *arena, const bl_page_request *request) {
    bl_hash subject = {{0}};
    (void)subject_of(request, &subject);
    return bl_page_redirect(
        arena, request, bl_arena_printf(arena, "records/%s#notes", bl_digest_text(&subject).text));
}

bl_page bl_web_form_refused(bl_snapshot *snapshot, bl_arena *arena, const bl_page_request *request,
                            unsigned status, const char *message) {
    bl_page_context context = bl_page_context_start(snapshot, arena, request);
    cJSON *form = form_new(arena, bl_request_field(arena, request, "subject"),
                           bl_request_field(arena, request, "type"));
    for (size_t i = 0; i < BL_COUNT(typed_fields); i++)
        bl_json_put_text(arena, form, typed_fields[i],
                         without_returns(arena, bl_json_text(request->fields, typed_fields[i])));
    bl_json_put(context.model, "form", form);
    bl_json_put_text(arena, context.model, "title", "That was not accepted");
    bl_json_put_text(arena, context.model, "message", message);
    return bl_page_render(&context, "refused.html", status);
}
