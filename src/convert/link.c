#include "convert/link.h"

#include "record/record.h"

#define NAME_DIGITS 6

static const struct {
    const char *member, *holder, *path;
} links[] = {
    {"protocol", "run", "spec.protocolDigest"},
    {"environment", "run", "spec.environmentDigest"},
    {"operation", "implementation", "spec.operation.specDigest"},
    {"operation", "workload", "spec.operationSpecDigest"},
    {"implementation", "run", "spec.implementationDigest"},
    {"workload", "run", "spec.workloadDigest"},
    {"model", "run", "spec.modelDigest"},
    {"stack", "configuration", "spec.stackDigest"},
    {"configuration", "run", "spec.configurationDigest"},
};

/* Whether the two would be written the same, member for member. */
static bool identical(const cJSON *a, const cJSON *b) {
    if (!a || !b || a->type != b->type || a->valuedouble != b->valuedouble ||
        (a->type == cJSON_String && strcmp(a->valuestring, b->valuestring) != 0))
        return false;
    for (a = a->child, b = b->child; a && b; a = a->next, b = b->next)
        if (!identical(a, b) || (a->string && strcmp(a->string, b->string) != 0))
            return false;
    return !a && !b;
}

/* Any digest will do for a refused member: it keeps one cause from giving two problems. */
static bl_hash digest_of(bl_linker *linker, size_t place, bl_layers *layers, cJSON *manifest) {
    if (identical(manifest, linker->last[place].manifest))
        return linker->last[place].digest;
    bl_record record;
    const char *member = manifest->string;
    bl_problems problems = {.limit = 5};
    bool valid = bl_record_make(layers->arena, manifest, NULL, &record, &problems);
    bool described = bl_json_get(layers->options->described, member);
    for (const bl_problem *problem = problems.first; problem; problem = problem->next)
        bl_layers_conflict(layers, "the %s%s%s: %s", member, described ? ", with " : "",
                           described ? layers->options->described_in : "", problem->message);
    bl_problems_free(&problems);
    if (valid && !bl_kind_is_run(record.kind)) {
        bl_arena_reset(&linker->last[place].arena);
        linker->last[place].manifest = bl_json_copy(&linker->last[place].arena, manifest);
        linker->last[place].digest = record.digest;
    }
    return valid ? record.digest : (bl_hash){0};
}

void bl_linker_free(bl_linker *linker) {
    for (size_t i = 0; i < BL_MEMBERS_MAX; i++)
        bl_arena_free(&linker->last[i].arena);
}

void bl_bundle_link(bl_linker *linker, bl_layers *layers, bool serving) {
    const bl_member *members = bl_members(serving);
    bl_hash digest = {0};
    cJSON *manifest = NULL;
    for (const bl_member *member = members; member->name; member++) {
        manifest = (cJSON *)bl_json_get(layers->bundle, member->name);
        if (!manifest)
            continue;
        digest = digest_of(linker, (size_t)(member - members), layers, manifest);
        for (size_t i = 0; i < BL_COUNT(links); i++)
            if (strcmp(links[i].member, member->name) == 0)
                bl_partial_set_text(layers->arena,
                                    (cJSON *)bl_json_get(layers->bundle, links[i].holder),
                                    links[i].path, bl_digest_text(&digest).text);
    }
    cJSON *name = (cJSON *)bl_json_at(manifest, "metadata.name");
    if (!layers->conflicts->child && cJSON_IsString(name))
        name->valuestring =
            bl_arena_printf(layers->arena, "%.190s-%.*s", name->valuestring, NAME_DIGITS,
                            &bl_digest_text(&digest).text[strlen("sha256:")]);
}
