#include "query/overview.h"

#include "query/context.h"
#include "query/credit.h"
#include "store/derive.h"

typedef enum { HARDWARE, PROJECTS, OPERATIONS, MODELS, LISTS } list;

/* The members of a run's item that describe its line in each list. */
static const struct {
    const char *name, *label, *member, *digest;
} lists[LISTS] = {
    [HARDWARE] = {"hardware", "name", "hardware"},
    [PROJECTS] = {"projects", "name", "project"},
    [OPERATIONS] = {"operations", "title", "operation", "operationDigest"},
    [MODELS] = {"models", "title", "operation", "operationDigest"},
};

/* What a record gives the runs that name it. */
typedef struct {
    uint64_t index, parent;
    uint64_t label; /* a hash of its product or its project, or 0 */
} part;

typedef struct {
    uint64_t run, count; /* the first, and how many */
} line;

typedef struct {
    bl_search *search;
    bl_map places; /* in `parts`, by key */
    BL_VECTOR(part) parts;
    bl_map groups;
    bl_map lines[LISTS]; /* by label or key: the first run in the upper half, the count below */
    uint64_t runs;
} census;

/* A hash of the first such term. */
static uint64_t label_of(bl_slice terms, bl_term term) {
    bl_slice passed;
    if (!bl_take_until(&terms, (char)term, &passed))
        return 0;
    size_t size = 0;
    while (size < terms.size && (unsigned char)terms.data[size] >= ' ')
        size++;
    bl_hash hash = bl_sha256(bl_slice_part(terms, 0, size));
    return bl_link_key(&hash);
}

static bl_status add_part(census *all, uint64_t index, const bl_links *links, bl_slice terms,
                          bl_error *error) {
    bl_summary summary;
    if (bl_link_to(links->kind) == BL_LINK_COUNT)
        return BL_OK;
    BL_TRY(bl_store_summary(all->search->snapshot->txn, index, &summary, error));
    part *added = BL_PUSH(&all->parts);
    *added = (part){.index = index, .parent = links->parent};
    if (links->kind == BL_KIND_ENVIRONMENT)
        added->label = label_of(terms, BL_TERM_PRODUCT);
    else if (links->kind == BL_KIND_IMPLEMENTATION)
        added->label = label_of(terms, BL_TERM_AUTHOR);
    else if (links->kind == BL_KIND_SERVING_STACK)
        added->label = label_of(terms, BL_TERM_PROJECT);
    bl_key_put(&all->places, bl_link_key(&summary.digest), all->parts.count - 1);
    return BL_OK;
}

static const part *part_of(const census *all, uint64_t key) {
    static const part absent = {.index = UINT64_MAX};
    const uint64_t *place = bl_key_get(&all->places, key);
    return place ? &all->parts.items[*place] : &absent;
}

static void count(census *all, list which, uint64_t key, uint64_t run) {
    if (key)
        ++*bl_key_put(&all->lines[which], key, run << 32);
}

static bl_status add_run(census *all, uint64_t index, const bl_links *links, bl_slice terms,
                         bl_error *error) {
    (void)error;
    if (!bl_kind_is_run(links->kind))
        return BL_OK;
    bool kernel = links->kind == BL_KIND_RUN;
    const part *setting = part_of(all, links->to[BL_LINK_SETTING]);
    const part *credited = part_of(all, links->to[BL_LINK_IMPLEMENTATION]);
    if (!kernel)
        credited = part_of(all, credited->parent);
    bool credits = credited->label && bl_credits_kernel(credited->index, index);
    uint64_t operation =
        kernel ? part_of(all, links->to[BL_LINK_WORKLOAD])->parent : links->to[BL_LINK_SETTING];
    all->runs++;
    bl_key_put(&all->groups, links->group, 0);
    count(all, HARDWARE, kernel ? setting->label : label_of(terms, BL_TERM_PRODUCT), index);
    count(all, PROJECTS, credits ? credited->label : label_of(terms, BL_TERM_AUTHOR), index);
    if (part_of(all, operation)->index != UINT64_MAX)
        count(all, kernel ? OPERATIONS : MODELS, operation, index);
    return BL_OK;
}

typedef bl_status visitor(census *all, uint64_t index, const bl_links *links, bl_slice terms,
                          bl_error *error);

/* Visits the first entry of each record. */
static bl_status visit_all(census *all, visitor *visit, bl_error *error) {
    bl_search *search = all->search;
    bl_slice block = {0}, terms = {0};
    for (uint64_t index = 0; index < search->size; index++) {
        const bl_links *links = NULL;
        if (index % BL_SPAN_SIZE == 0)
            BL_TRY(bl_search_index_terms(search->index, index, &block, error));
        BL_TRY(bl_search_index_links(search->index, index, &links, error));
        if (bl_take_until(&block, BL_TERMS_END, &terms) && !bl_bits_has(search->relabelled, index))
            BL_TRY(visit(all, index, links, terms, error));
    }
    return BL_OK;
}

static int compare_lines(const void *first, const void *second) {
    const line *a = first, *b = second;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return (a->run > b->run) - (a->run < b->run);
}

static bl_status put_list(census *all, list which, uint64_t limit, bl_arena *arena, cJSON *array,
                          bl_error *error) {
    const bl_map *counted = &all->lines[which];
    line *lines = bl_alloc(counted->count + 1, sizeof *lines);
    for (size_t i = 0; i < counted->count; i++)
        lines[i] = (line){.run = counted->items[i].value >> 32,
                          .count = (uint32_t)counted->items[i].value};
    qsort(lines, counted->count, sizeof *lines, compare_lines);
    bl_lookup lookup = {.snapshot = all->search->snapshot};
    bl_arena scratch = {0};
    bl_status status = BL_OK;
    for (size_t i = 0; status == BL_OK && i < BL_MIN(limit, counted->count); i++) {
        bl_arena_reset(&scratch);
        cJSON *item = bl_json_new(&scratch, cJSON_Object);
        status = bl_item_in_context(&lookup, &scratch, lines[i].run, NULL, item, error);
        cJSON *listed = bl_json_put_object(arena, array, NULL);
        if (lists[which].digest)
            bl_json_put_text(arena, listed, "digest", bl_json_text(item, lists[which].digest));
        bl_json_put_text(arena, listed, lists[which].label,
                         bl_json_text(item, lists[which].member));
        bl_json_put_uint(arena, listed, "runs", lines[i].count);
    }
    bl_arena_free(&scratch);
    bl_lookup_free(&lookup);
    free(lines);
    return status;
}

static bl_status put_overview(census *all, uint64_t limit, bl_arena *arena, cJSON *result,
                              bl_error *error) {
    BL_TRY(visit_all(all, add_part, error));
    BL_TRY(visit_all(all, add_run, error));
    bl_json_put_uint(arena, result, "size", all->search->size);
    bl_json_put_uint(arena, result, "runs", all->runs);
    bl_json_put_uint(arena, result, "groups", all->groups.count);
    cJSON *totals = bl_json_put_object(arena, result, "totals");
    for (list which = 0; which < LISTS; which++) {
        bl_json_put_uint(arena, totals, lists[which].name, all->lines[which].count);
        BL_TRY(put_list(all, which, limit, arena,
                        bl_json_put_array(arena, result, lists[which].name), error));
    }
    return BL_OK;
}

bl_status bl_search_overview(bl_search *search, bl_arena *arena, uint64_t limit, cJSON **result,
                             bl_error *error) {
    census all = {.search = search};
    cJSON *answer = bl_json_new(arena, cJSON_Object);
    bl_status status = put_overview(&all, limit, arena, answer, error);
    bl_map_free(&all.places);
    bl_map_free(&all.groups);
    free(all.parts.items);
    for (list which = 0; which < LISTS; which++)
        bl_map_free(&all.lines[which]);
    *result = status == BL_OK ? answer : NULL;
    return status;
}
