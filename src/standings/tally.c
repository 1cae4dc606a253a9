#include "standings/tally.h"

#include "store/scan.h"

static void note(bl_tally *tally, const bl_record *record, uint64_t index) {
    if (bl_kind_is_run(record->kind))
        *BL_PUSH(&tally->runs) = bl_group_member_of(record, index);
    else if (record->kind == BL_KIND_CORRECTION)
        *BL_PUSH(&tally->corrections) =
            (bl_corrected){.subject = *bl_record_reference(record, BL_ROLE_SUBJECT),
                           .state = bl_state_after(BL_STATE_ACTIVE, record)};
}

/* Each thread of a scan keeps a tally of its own, which this empties. */
static void move(bl_tally *tally, bl_tally *more) {
    for (size_t i = 0; i < more->runs.count; i++)
        *BL_PUSH(&tally->runs) = more->runs.items[i];
    for (size_t i = 0; i < more->corrections.count; i++)
        *BL_PUSH(&tally->corrections) = more->corrections.items[i];
    more->runs.count = more->corrections.count = 0;
}

void bl_tally_free(bl_tally *tally) {
    free(tally->runs.items);
    free(tally->corrections.items);
    *tally = (bl_tally){0};
}

/* A canonical entry spells out its kind, so most entries need no parsing. */
static bool may_count(bl_slice entry) {
    return bl_slice_contains(entry, bl_kind_name(BL_KIND_RUN)) ||
           bl_slice_contains(entry, bl_kind_name(BL_KIND_SERVING_RUN)) ||
           bl_slice_contains(entry, bl_kind_name(BL_KIND_CORRECTION));
}

static bl_status read_span(void *context, const bl_span *span, bl_error *error) {
    (void)context;
    (void)error;
    bl_arena arena = {0};
    for (size_t i = 0; i < span->count; i++) {
        if (!may_count(span->entries[i]))
            continue;
        bl_record record;
        bl_arena_reset(&arena);
        bl_record_read_in_place(&arena, span->entries[i], &span->leaves[i], &record);
        note(span->scratch, &record, span->first + i);
    }
    bl_arena_free(&arena);
    return BL_OK;
}

static bl_status keep_span(void *tally, const bl_span *span, bl_error *error) {
    (void)error;
    move(tally, span->scratch);
    return BL_OK;
}

static void release_span(void *scratch) {
    bl_tally_free(scratch);
}

bl_status bl_tally_scan(bl_tally *tally, bl_txn *txn, bl_range range, bl_error *error) {
    static const bl_scanner scanner = {.scratch_size = sizeof(bl_tally),
                                       .work = read_span,
                                       .finish = keep_span,
                                       .release = release_span};
    return bl_store_scan(txn, range.from, range.to, &scanner, tally, error);
}

static int compare_digest(const void *digest, const void *run) {
    return memcmp(digest, &((const bl_group_member *)run)->digest, sizeof(bl_hash));
}

static int compare_runs(const void *first, const void *second) {
    const bl_group_member *a = first, *b = second;
    int order = compare_digest(&a->digest, b);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

/* Sorts by digest and keeps each run's first entry. */
static size_t drop_relabels(bl_group_member *runs, size_t count) {
    qsort(runs, count, sizeof *runs, compare_runs);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (!bl_hash_equal(&runs[i].digest, &runs[kept - 1].digest))
            runs[kept++] = runs[i];
    return kept;
}

void bl_tally_rows(bl_tally *tally, uint64_t size, bl_rows *rows) {
    bl_group_member *runs = tally->runs.items;
    size_t count = tally->runs.count;
    if (count) {
        count = tally->runs.count = drop_relabels(runs, count);
        for (size_t i = 0; i < tally->corrections.count; i++) {
            const bl_corrected *corrected = &tally->corrections.items[i];
            bl_group_member *run =
                bsearch(&corrected->subject, runs, count, sizeof *runs, compare_digest);
            if (run)
                run->state = BL_MAX(run->state, corrected->state);
        }
        bl_rank(runs, count);
        qsort(runs, count, sizeof *runs, compare_runs);
    }
    bl_rows_pack(rows, size, runs, count);
}
