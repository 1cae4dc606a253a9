/* Each record that defines a group is read once and reduced to a sorted list of hashed fields, so
 * that comparing two groups parses nothing. */
#include "query/nearest.h"

#include "store/facts.h"
#include "json/write.h"

#define PARTS_MAX (BL_REFERENCES_MAX + 1)

typedef struct {
    uint64_t path, value;
} field;

typedef BL_VECTOR(field) fields;

typedef struct {
    bl_hash id;
    uint64_t index; /* of one of its runs */
    bl_kind kind;
    size_t parts[PARTS_MAX], part_count; /* places in the search's `parts` */
} group;

struct bl_nearest {
    bl_lookup *lookup;
    BL_VECTOR(group) groups; /* newest first */
    BL_VECTOR(fields) parts;
    bl_map places; /* from a part's digest */
};

static uint64_t start_of(bl_hash hash) {
    uint64_t start = 0;
    memcpy(&start, &hash, sizeof start);
    return start;
}

static void add_fields(fields *list, bl_buf *path, const cJSON *value) {
    if (!cJSON_IsObject(value)) {
        *BL_PUSH(list) = (field){.path = start_of(bl_sha256(bl_buf_slice(path))),
                                 .value = start_of(bl_json_hash(value))};
        return;
    }
    size_t size = path->size;
    for (const cJSON *member = value->child; member; member = member->next) {
        bl_buf_printf(path, ".%s", member->string);
        add_fields(list, path, member);
        bl_buf_truncate(path, size);
    }
}

static int compare_paths(const void *left, const void *right) {
    const field *a = left, *b = right;
    return (a->path > b->path) - (a->path < b->path);
}

static size_t add_part(bl_nearest *self, const bl_hash *digest, const cJSON *value) {
    size_t place = *bl_map_put(&self->places, digest, self->parts.count);
    if (place < self->parts.count)
        return place;
    fields list = {0};
    bl_buf path = {0};
    add_fields(&list, &path, value);
    if (list.items)
        qsort(list.items, list.count, sizeof *list.items, compare_paths);
    *BL_PUSH(&self->parts) = list;
    bl_buf_free(&path);
    return place;
}

/* A record that the log lacks is known only by its digest. */
static bl_status add_reference(bl_nearest *self, bl_arena *arena, const bl_record *run,
                               const bl_reference *reference, size_t *place, bl_error *error) {
    const uint64_t *known = bl_map_get(&self->places, &reference->digest);
    const bl_record *part = NULL;
    if (known) {
        *place = *known;
        return BL_OK;
    }
    BL_TRY(bl_lookup_follow(self->lookup, run, reference->role, &part, error));
    *place =
        add_part(self, &reference->digest,
                 part ? part->spec
                      : bl_json_new_text(arena, bl_str(bl_digest_text(&reference->digest).text)));
    return BL_OK;
}

static bl_status describe(bl_nearest *self, bl_arena *arena, const bl_record *run, group *made,
                          bl_error *error) {
    *made = (group){.id = run->group, .kind = run->kind};
    for (size_t i = 0; i < run->reference_count; i++) {
        bl_role role = run->references[i].role;
        if (role != BL_ROLE_IMPLEMENTATION && role != BL_ROLE_CONFIGURATION)
            BL_TRY(add_reference(self, arena, run, &run->references[i],
                                 &made->parts[made->part_count++], error));
    }
    const cJSON *own = run->kind == BL_KIND_RUN
                           ? bl_json_new_text(arena, bl_str(bl_metric_key(arena, run)))
                           : bl_cohort_parts(arena, run, NULL, NULL);
    bl_hash digest = bl_json_hash(own);
    made->parts[made->part_count++] = add_part(self, &digest, own);
    return BL_OK;
}

static bl_status consider(bl_nearest *self, bl_map *seen, bl_arena *arena, uint64_t index,
                          bl_error *error) {
    bl_snapshot *snapshot = self->lookup->snapshot;
    bl_summary summary;
    bl_facts facts;
    BL_TRY(bl_store_facts(snapshot->txn, index, &summary, &facts, NULL, error));
    if (!bl_kind_is_run(summary.kind) || *bl_map_put(seen, &facts.run.group, index) != index)
        return BL_OK;
    bl_record run;
    group made;
    bl_arena_reset(arena);
    bl_lookup_trim(self->lookup);
    BL_TRY(bl_snapshot_record(snapshot, arena, index, &run, error));
    BL_TRY(describe(self, arena, &run, &made, error));
    made.index = index;
    *BL_PUSH(&self->groups) = made;
    return BL_OK;
}

bl_status bl_nearest_open(bl_lookup *lookup, uint64_t end, bl_nearest **nearest, bl_error *error) {
    bl_nearest *self = bl_alloc(1, sizeof *self);
    bl_map seen = {0};
    bl_arena arena = {0};
    bl_status status = BL_OK;
    self->lookup = lookup;
    for (uint64_t back = 1; status == BL_OK && back <= BL_MIN(end, BL_NEAREST_ENTRIES_MAX) &&
                            self->groups.count < BL_NEAREST_GROUPS_MAX;
         back++)
        status = consider(self, &seen, &arena, end - back, error);
    bl_map_free(&seen);
    bl_arena_free(&arena);
    if (status != BL_OK)
        bl_nearest_close(self);
    *nearest = status == BL_OK ? self : NULL;
    return status;
}

void bl_nearest_close(bl_nearest *nearest) {
    if (!nearest)
        return;
    for (size_t i = 0; i < nearest->parts.count; i++)
        free(nearest->parts.items[i].items);
    free(nearest->parts.items);
    free(nearest->groups.items);
    bl_map_free(&nearest->places);
    free(nearest);
}

static size_t count_differences(const fields *a, const fields *b) {
    size_t count = 0, i = 0, j = 0;
    while (a != b && i < a->count && j < b->count) {
        field x = a->items[i], y = b->items[j];
        count += x.path != y.path || x.value != y.value;
        i += x.path <= y.path;
        j += y.path <= x.path;
    }
    return a == b ? 0 : count + (a->count - i) + (b->count - j);
}

static size_t distance(const bl_nearest *self, const group *a, const group *b) {
    size_t count = 0;
    for (size_t i = 0; i < a->part_count; i++)
        count +=
            count_differences(&self->parts.items[a->parts[i]], &self->parts.items[b->parts[i]]);
    return count;
}

bl_status bl_nearest_find(bl_nearest *nearest, const bl_record *run, bl_target *other,
                          bl_error *error) {
    bl_arena arena = {0};
    group own;
    bl_status status = describe(nearest, &arena, run, &own, error);
    size_t least = SIZE_MAX;
    *other = (bl_target){0};
    for (size_t i = 0; status == BL_OK && i < nearest->groups.count; i++) {
        const group *next = &nearest->groups.items[i];
        if (next->kind != own.kind || next->part_count != own.part_count ||
            bl_hash_equal(&next->id, &own.id))
            continue;
        size_t count = distance(nearest, &own, next);
        if (count < least)
            *other = (bl_target){.found = true, .kind = next->kind, .index = next->index};
        least = BL_MIN(least, count);
    }
    bl_arena_free(&arena);
    return status;
}
