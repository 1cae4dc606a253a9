#include "query/difference.h"

#include "base/text.h"
#include "json/write.h"

typedef struct {
    bl_arena *arena;
    cJSON *list;
} differences;

static bool equal(const cJSON *a, const cJSON *b) {
    if (!a || !b)
        return a == b;
    bl_hash x = bl_json_hash(a), y = bl_json_hash(b);
    return bl_hash_equal(&x, &y);
}

static void add(differences *found, const char *field, const cJSON *a, const cJSON *b);

/* The members of both objects are sorted, so one pass pairs them. Either may be NULL. */
static void add_members(differences *found, const char *path, const cJSON *a, const cJSON *b) {
    a = a ? a->child : NULL;
    b = b ? b->child : NULL;
    while (a || b) {
        int order = a && b ? bl_text_compare(a->string, b->string) : !a - !b;
        const cJSON *left = order <= 0 ? a : NULL, *right = order >= 0 ? b : NULL;
        add(found, bl_arena_printf(found->arena, "%s.%s", path, (left ? left : right)->string),
            left, right);
        a = left ? a->next : a;
        b = right ? b->next : b;
    }
}

static void add(differences *found, const char *field, const cJSON *a, const cJSON *b) {
    if (equal(a, b))
        return;
    const cJSON *last = found->list->child ? found->list->child->prev : NULL;
    if ((!a || cJSON_IsObject(a)) && (!b || cJSON_IsObject(b)))
        add_members(found, field, a, b);
    /* An empty object differs from an absent one, and has no member to say so. */
    if (found->list->child && found->list->child->prev != last)
        return;
    bl_arena *arena = found->arena;
    cJSON *difference = bl_json_put_object(arena, found->list, NULL);
    bl_json_put_text(arena, difference, "field", field);
    bl_json_put(difference, "a", a ? bl_json_copy(arena, a) : bl_json_new(arena, cJSON_NULL));
    bl_json_put(difference, "b", b ? bl_json_copy(arena, b) : bl_json_new(arena, cJSON_NULL));
}

static void add_texts(differences *found, const char *field, const char *a, const char *b) {
    add(found, field, bl_json_new_text(found->arena, bl_str(a)),
        bl_json_new_text(found->arena, bl_str(b)));
}

/* Field by field where the log has both records, else by their digests. */
static bl_status add_reference(differences *found, bl_lookup *lookup, const bl_record *a,
                               const bl_record *b, bl_role role, bl_error *error) {
    const bl_record *x = NULL, *y = NULL;
    BL_TRY(bl_lookup_follow(lookup, a, role, &x, error));
    BL_TRY(bl_lookup_follow(lookup, b, role, &y, error));
    if (x && y)
        add(found, bl_role_name(role), x->spec, y->spec);
    else
        add_texts(found, bl_role_name(role), bl_digest_text(bl_record_reference(a, role)).text,
                  bl_digest_text(bl_record_reference(b, role)).text);
    return BL_OK;
}

static const cJSON *metric_set(bl_arena *arena, const bl_record *run) {
    cJSON *metrics = bl_group_metrics(arena, run);
    (void)bl_json_sort(metrics);
    return metrics;
}

bl_status bl_differences_add(bl_lookup *lookup, bl_arena *arena, const bl_record *a,
                             const bl_record *b, cJSON *list, bl_error *error) {
    static const char *const serving_fields[] = {"harness", "placement", "topology",
                                                 "qualityPolicy"};
    differences found = {.arena = arena, .list = list};
    if (a->kind != b->kind) {
        add_texts(&found, "kind", bl_kind_name(a->kind), bl_kind_name(b->kind));
    } else if (a->kind == BL_KIND_RUN) {
        BL_TRY(add_reference(&found, lookup, a, b, BL_ROLE_WORKLOAD, error));
        BL_TRY(add_reference(&found, lookup, a, b, BL_ROLE_PROTOCOL, error));
        BL_TRY(add_reference(&found, lookup, a, b, BL_ROLE_ENVIRONMENT, error));
        add_texts(&found, "metric", bl_metric_key(arena, a), bl_metric_key(arena, b));
    } else {
        BL_TRY(add_reference(&found, lookup, a, b, BL_ROLE_MODEL, error));
        BL_TRY(add_reference(&found, lookup, a, b, BL_ROLE_SERVING_WORKLOAD, error));
        for (size_t i = 0; i < BL_COUNT(serving_fields); i++)
            add(&found, serving_fields[i], bl_json_get(a->spec, serving_fields[i]),
                bl_json_get(b->spec, serving_fields[i]));
        add(&found, "metrics", metric_set(arena, a), metric_set(arena, b));
    }
    return BL_OK;
}
