#include "record/remark.h"

#define NAME_DIGITS 16

static void put_known(bl_arena *arena, cJSON *spec, const char *key, const char *text) {
    if (text)
        bl_json_put_text(arena, spec, key, text);
}

/* A manifest named after its subject, whose spec is given to be filled. */
static cJSON *new_remark(bl_arena *arena, bl_kind kind, const char *noun, const bl_hash *subject,
                         cJSON **spec) {
    const char *name = bl_arena_printf(arena, "%s-%.*s", noun, NAME_DIGITS,
                                       &bl_digest_text(subject).text[strlen("sha256:")]);
    cJSON *manifest = bl_manifest_new(arena, kind, name, spec);
    bl_json_put_digest(arena, *spec, "subjectDigest", subject);
    return manifest;
}

cJSON *bl_attestation_manifest(bl_arena *arena, const bl_attestation *attestation) {
    cJSON *spec = NULL;
    cJSON *manifest =
        new_remark(arena, BL_KIND_ATTESTATION, "attestation", &attestation->subject, &spec);
    put_known(arena, spec, "type", attestation->type);
    put_known(arena, spec, "author", attestation->author);
    put_known(arena, spec, "attestedAt", attestation->attested_at);
    put_known(arena, spec, "note", attestation->note);
    put_known(arena, spec, "evidenceUrl", attestation->evidence_url);
    put_known(arena, spec, "environment", attestation->environment);
    const char *latency = attestation->observed_latency;
    uint64_t nanoseconds = 0;
    if (latency && bl_decimal_parse(bl_str(latency), &nanoseconds))
        bl_json_put_uint(arena, spec, "observedLatencyNs", nanoseconds);
    else
        put_known(arena, spec, "observedLatencyNs", latency);
    return manifest;
}

cJSON *bl_correction_manifest(bl_arena *arena, const bl_correction *correction) {
    const bl_hash *replacement = correction->replacement;
    cJSON *spec = NULL;
    cJSON *manifest =
        new_remark(arena, BL_KIND_CORRECTION, replacement ? "supersession" : "retraction",
                   &correction->subject, &spec);
    bl_json_put_text(arena, spec, "action", replacement ? "supersede" : "retract");
    if (replacement)
        bl_json_put_digest(arena, spec, "replacementDigest", replacement);
    put_known(arena, spec, "reason", correction->reason);
    put_known(arena, spec, "actor", correction->actor);
    put_known(arena, spec, "correctedAt", correction->corrected_at);
    return manifest;
}

const char *bl_state_name(bl_state state) {
    static const char *const names[] = {[BL_STATE_ACTIVE] = "active",
                                        [BL_STATE_SUPERSEDED] = "superseded",
                                        [BL_STATE_RETRACTED] = "retracted"};
    return names[state];
}

bl_state bl_state_after(bl_state state, const bl_record *remark) {
    if (remark->kind != BL_KIND_CORRECTION)
        return state;
    bl_state claimed =
        bl_record_reference(remark, BL_ROLE_REPLACEMENT) ? BL_STATE_SUPERSEDED : BL_STATE_RETRACTED;
    return BL_MAX(state, claimed);
}

uint8_t bl_attestation_type(const char *type) {
    static const char *const types[] = {"reproduced", "could_not_reproduce", "environment_note",
                                        "regression_observed", "issue"};
    for (size_t i = 0; i < BL_COUNT(types); i++)
        if (strcmp(type, types[i]) == 0)
            return (uint8_t)(i + 1);
    return 0;
}

bl_remark_facts bl_remark_facts_of(const bl_record *remark) {
    bl_remark_facts facts = {.subject = *bl_record_reference(remark, BL_ROLE_SUBJECT),
                             .state = bl_state_after(BL_STATE_ACTIVE, remark)};
    if (facts.state == BL_STATE_SUPERSEDED)
        facts.replacement = *bl_record_reference(remark, BL_ROLE_REPLACEMENT);
    if (remark->kind == BL_KIND_ATTESTATION)
        facts.type = bl_attestation_type(bl_json_text(remark->spec, "type"));
    return facts;
}
