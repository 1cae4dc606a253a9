#include "query/cited.h"

#include "query/item.h"
#include "verify/citation.h"
#include "verify/verify.h"
#include "view/words.h"

void bl_cite_warn(bl_arena *arena, cJSON *result, const char *code, const char *format, ...) {
    bl_buf message = {0};
    BL_BUF_FORMAT(&message, format);
    cJSON *warning = bl_json_put_object(arena, (cJSON *)bl_json_get(result, "warnings"), NULL);
    bl_json_put_text(arena, warning, "code", code);
    bl_json_put_text(arena, warning, "message", message.data);
    bl_buf_free(&message);
}

/* The next manifest of `kind` among the citation's entries from `*entry` on, or NULL. */
static const cJSON *take_manifest(const cJSON **entry, bl_kind kind) {
    while (*entry) {
        const cJSON *manifest = bl_json_get(*entry, "manifest");
        *entry = (*entry)->next;
        if (bl_kind_of(manifest) == kind)
            return manifest;
    }
    return NULL;
}

/* A run without authors is credited to those of its implementation. */
static const cJSON *authors_of(const cJSON *citation, const bl_record *subject) {
    const cJSON *authors = bl_json_at(subject->manifest, "metadata.authors");
    const cJSON *entry = bl_json_get(citation, "entries")->child;
    if (authors || subject->kind != BL_KIND_RUN)
        return authors;
    return bl_json_at(take_manifest(&entry, BL_KIND_IMPLEMENTATION), "metadata.authors");
}

static void warn_of_corrections(bl_arena *arena, const cJSON *citation, cJSON *result) {
    const cJSON *entry = bl_json_get(citation, "entries")->child, *correction = NULL;
    while ((correction = take_manifest(&entry, BL_KIND_CORRECTION))) {
        const cJSON *spec = bl_json_get(correction, "spec");
        bl_cite_warn(arena, result, bl_correction_state(spec), "THIS RUN WAS %s",
                     bl_correction_alarm(arena, spec));
    }
}

static void put_subject(bl_arena *arena, const cJSON *citation, const bl_verified *verified,
                        cJSON *result) {
    const bl_record *subject = &verified->subject;
    const char *title = bl_json_text(subject->manifest, "metadata.title");
    bl_json_put_digest(arena, result, "digest", &subject->digest);
    bl_json_put_uint(arena, result, "index", verified->index);
    bl_json_put_text(arena, result, "kind", bl_kind_name(subject->kind));
    bl_json_put_text(arena, result, "title", title ? title : subject->name);
    cJSON *names = bl_json_put_array(arena, result, "authors");
    const cJSON *authors = authors_of(citation, subject), *author = NULL;
    cJSON_ArrayForEach (author, authors) {
        if (bl_author_name(author))
            bl_json_put_text(arena, names, NULL, bl_author_name(author));
    }
    bl_measure measure;
    bool known = bl_kind_is_run(subject->kind) && subject->form <= BL_FORM_UNKNOWN_FIELD;
    bl_json_put_text(arena, result, "observedAt",
                     known ? bl_json_text(subject->spec, "observedAt") : NULL);
    bl_json_put_text(arena, result, "status", known ? bl_json_text(subject->spec, "status") : NULL);
    bl_json_put_text(arena, result, "measurement",
                     known && bl_primary_measure(subject, &measure)
                         ? bl_arena_printf(arena, "%s %s %s", bl_measure_text(arena, &measure),
                                           measure.statistic, measure.metric)
                         : NULL);
}

static void put_standing(bl_arena *arena, const cJSON *citation, const bl_verified *verified,
                         cJSON *result) {
    const char *state = bl_state_name(verified->state);
    bl_json_put_text(arena, result, "state", verified->state_known ? state : NULL);
    bl_json_put_optional(arena, result, "rank", verified->rank, (double)verified->rank);
    bl_json_put_optional(arena, result, "of", verified->rank, (double)verified->of);
    bl_json_put_optional(arena, result, "standingSize", verified->standing_size,
                         (double)verified->standing_size);
    bl_json_put_array(arena, result, "warnings");
    if (!bl_kind_is_run(verified->subject.kind))
        return;
    warn_of_corrections(arena, citation, result);
    /* Only a server that left a Correction out gives a row that says more than the entries. */
    if (verified->state != BL_STATE_ACTIVE && !bl_json_get(result, "warnings")->child)
        bl_cite_warn(arena, result, state, "THIS RUN WAS %s", bl_state_alarm(state));
    if (!verified->state_known)
        bl_cite_warn(arena, result, "no-standing",
                     "no Standings entry covers this run, so the citation proves that it is logged "
                     "but not its rank or that it is not retracted; benchlog standings adds one");
}

bl_status bl_cite_check(bl_arena *arena, cJSON *citation, const bl_trust *trust, cJSON **result,
                        bl_error *error) {
    bl_buf text = {0};
    bl_verified verified;
    bl_citation_write(&text, citation);
    BL_TRY(bl_verify(arena, bl_arena_adopt(arena, &text), "citation",
                     &(bl_verify_options){.trust = trust}, NULL, &verified, error));
    if (verified.format != BL_FORMAT_CITATION)
        return bl_fail(error, BL_NO, "citation", "this is not a citation");
    *result = bl_json_new(arena, cJSON_Object);
    put_subject(arena, citation, &verified, *result);
    bl_json_put(*result, "origin", bl_json_new_text(arena, verified.checkpoint.origin));
    bl_vkey_format(&text, verified.assurance.key);
    bl_json_put_text(arena, *result, "key", bl_arena_adopt(arena, &text).data);
    bl_json_put_uint(arena, *result, "size", verified.checkpoint.tree.size);
    put_standing(arena, citation, &verified, *result);
    bl_json_put(*result, "citation", citation);
    return BL_OK;
}
