#include "record/rank.h"

#include <inttypes.h>
#include <math.h>

bl_group_member bl_group_member_from(const bl_score *score, const bl_hash *digest, uint64_t index) {
    return (bl_group_member){.digest = *digest,
                             .group = score->group,
                             .index = index,
                             .value = score->central,
                             .low = score->low,
                             .high = score->high,
                             .kernel = score->flags & BL_SCORE_KERNEL,
                             .passed = score->flags & BL_SCORE_PASSED,
                             .has_value = score->flags & BL_SCORE_MEASURED,
                             .has_interval = score->flags & BL_SCORE_INTERVAL,
                             .source_native = score->flags & BL_SCORE_SOURCE_NATIVE};
}

bl_group_member bl_group_member_of(const bl_record *run, uint64_t index) {
    bl_score score = bl_score_of(run);
    return bl_group_member_from(&score, &run->digest, index);
}

const char *bl_unranked_reason(const bl_group_member *run) {
    if (run->state == BL_STATE_RETRACTED)
        return "it was retracted";
    if (run->state == BL_STATE_SUPERSEDED)
        return "it was superseded";
    if (!run->passed)
        return run->kernel ? "it did not pass" : "it is not valid";
    if (!run->kernel)
        return "serving runs are ordered by a chosen metric, not ranked";
    return run->has_value ? NULL : "it has no measurement";
}

static int compare(const void *first, const void *second) {
    const bl_group_member *a = first, *b = second;
    int order = memcmp(&a->group, &b->group, sizeof a->group);
    if (order == 0)
        order = (bl_unranked_reason(a) != NULL) - (bl_unranked_reason(b) != NULL);
    if (order == 0)
        order = (a->value > b->value) - (a->value < b->value);
    return order != 0 ? order : memcmp(&a->digest, &b->digest, sizeof a->digest);
}

/* `runs` are the ranked runs of one group, in order. */
static void rank_group(bl_group_member *runs, size_t count) {
    bool by_interval = true;
    for (size_t i = 0; i < count; i++)
        by_interval = by_interval && !runs[i].source_native;

    /* An interval overlaps that of each member of the tie if it reaches up to their highest start
     * and down to their lowest end. A member without one puts both out of reach. */
    double start = INFINITY, end = -INFINITY;
    uint32_t rank = 0;
    for (size_t i = 0; i < count; i++) {
        bl_group_member *run = &runs[i];
        bool spans = by_interval && run->has_interval;
        double low = spans ? run->low : (double)INFINITY,
               high = spans ? run->high : -(double)INFINITY;
        bool tied = (i > 0 && run->value == runs[i - 1].value) || (high >= start && low <= end);
        start = tied ? BL_MAX(start, low) : low;
        end = tied ? BL_MIN(end, high) : high;
        rank += !tied;
        run->rank = rank;
        run->of = (uint32_t)count;
    }
}

void bl_rank(bl_group_member *runs, size_t count) {
    if (count > 1)
        qsort(runs, count, sizeof *runs, compare);
    for (size_t first = 0, next = 0; first < count; first = next) {
        size_t ranked = 0;
        for (; next < count && bl_hash_equal(&runs[next].group, &runs[first].group); next++) {
            runs[next].rank = runs[next].of = 0;
            ranked += bl_unranked_reason(&runs[next]) == NULL;
        }
        rank_group(&runs[first], ranked);
    }
}

/* The members go in sorted, which spares the canonical writer a copy. */
cJSON *bl_standings_row(bl_arena *arena, const bl_group_member *run) {
    cJSON *row = bl_json_new(arena, cJSON_Object);
    bl_json_put_digest(arena, row, "digest", &run->digest);
    if (run->rank > 0)
        bl_json_put_digest(arena, row, "group", &run->group);
    bl_json_put_uint(arena, row, "index", run->index);
    if (run->rank > 0) {
        bl_json_put_uint(arena, row, "of", run->of);
        bl_json_put_uint(arena, row, "rank", run->rank);
    }
    bl_json_put_text(arena, row, "state", bl_state_name(run->state));
    if (run->rank > 0)
        bl_json_put_number(arena, row, "value", run->value);
    return row;
}

cJSON *bl_standings_manifest(bl_arena *arena, uint64_t size, const bl_tree *rows) {
    cJSON *spec = NULL;
    cJSON *manifest = bl_manifest_new(arena, BL_KIND_STANDINGS,
                                      bl_arena_printf(arena, "standings-%" PRIu64, size), &spec);
    bl_json_put_uint(arena, spec, "count", rows->size);
    bl_json_put_text(arena, spec, "policy", BL_POLICY);
    bl_json_put_base64(arena, spec, "root", &rows->root);
    bl_json_put_uint(arena, spec, "size", size);
    return manifest;
}

bool bl_standings_read(const bl_record *standings, uint64_t *size, bl_tree *rows) {
    const cJSON *spec = standings->spec;
    const char *policy = bl_json_text(spec, "policy"), *root = bl_json_text(spec, "root");
    return standings->kind == BL_KIND_STANDINGS && policy && strcmp(policy, BL_POLICY) == 0 &&
           bl_json_as_uint(bl_json_get(spec, "size"), size) &&
           bl_json_as_uint(bl_json_get(spec, "count"), &rows->size) && root &&
           bl_hash_parse_base64(bl_str(root), &rows->root);
}
