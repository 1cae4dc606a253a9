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

static bool make(bl_layers *layers, cJSON *manifest, bl_record *record) {
    const char *member = manifest->string;
    bl_problems problems = {.limit = 5};
    bool valid = bl_record_make(layers->arena, manifest, NULL, record, &problems);
    bool described = bl_json_get(layers->options->described, member);
    for (const bl_problem *problem = problems.first; problem; problem = problem->next)
        bl_layers_conflict(layers, "the %s%s%s: %s", member, described ? ", with " : "",
                           described ? layers->options->described_in : "", problem->message);
    bl_problems_free(&problems);
    return valid;
}

void bl_bundle_link(bl_layers *layers, bool serving) {
    bl_record record = {0};
    cJSON *manifest = NULL;
    for (const bl_member *member = bl_members(serving); member->name; member++) {
        manifest = (cJSON *)bl_json_get(layers->bundle, member->name);
        if (!manifest)
            continue;
        /* Any digest will do for a refused member: it keeps one cause from giving two problems. */
        bl_hash digest = make(layers, manifest, &record) ? record.digest : (bl_hash){0};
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
                            &bl_digest_text(&record.digest).text[strlen("sha256:")]);
}
