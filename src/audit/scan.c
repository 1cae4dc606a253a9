#include "audit/scan.h"

#include "audit/audit.h"
#include "audit/check_signatures.h"
#include "audit/check_standings.h"
#include "audit/report_entries.h"
#include "store/check.h"
#include "store/scan.h"

typedef struct {
    bl_arena arena;
    bl_entry_facts facts[BL_SPAN_SIZE];
} scratch;

static bool parses(const bl_audit_scan *pass) {
    return pass->cross_check || pass->check_indexes;
}

static bl_status parse_span(void *context, const bl_span *span, bl_error *error) {
    (void)context, (void)error;
    scratch *own = span->scratch;
    for (size_t i = 0; i < span->count; i++) {
        bl_record record;
        bl_record_read_in_place(&own->arena, span->entries[i], &span->leaves[i], &record);
        bl_entry_facts_of(&record, &own->facts[i]);
        bl_arena_reset(&own->arena);
    }
    return BL_OK;
}

/* What is derived can be damaged while the entries are sound. The pass then goes on, to tell. */
static bl_status check_stored(bl_audit_scan *pass, const bl_derived *derived, bl_error *error) {
    if (!pass->checker || pass->index_mismatch)
        return BL_OK;
    bl_status status = bl_checker_add(pass->checker, derived, error);
    pass->index_mismatch = status != BL_OK;
    return bl_audit_blame(pass->report, status, (bl_about){.index = pass->done}, error);
}

static bl_status finish_span(void *context, const bl_span *span, bl_error *error) {
    bl_audit_scan *pass = context;
    scratch *own = span->scratch;
    for (size_t i = 0; i < span->count; i++) {
        const bl_derived *derived = &own->facts[i].derived;
        if (pass->cross_check && i + 1 < span->count)
            bl_cross_check_prefetch(pass->cross_check, &own->facts[i + 1]);
        BL_TRY(check_stored(pass, parses(pass) ? derived : &(bl_derived){.leaf = span->leaves[i]},
                            error));
        /* A canonical entry spells out its kind. */
        if (parses(pass) ? derived->kind == BL_KIND_STANDINGS
                         : pass->spot_standings &&
                               bl_slice_contains(span->entries[i], bl_kind_name(BL_KIND_STANDINGS)))
            *BL_PUSH(&pass->standings) = pass->done;
        if (pass->cross_check && !pass->index_mismatch && pass->done < pass->snapshot->size)
            BL_TRY(bl_cross_check_add(pass->cross_check, pass->snapshot, &own->facts[i], error));
        pass->done++;
        if (pass->heads) {
            bl_edge_add(&pass->heads->edge, 0, &span->leaves[i]);
            BL_TRY(bl_checkpoint_walk_step(pass->heads, error));
        }
    }
    bl_progress_report(pass->progress, pass->done, bl_store_size(pass->snapshot->txn));
    return BL_OK;
}

static void release(void *argument) {
    scratch *own = argument;
    bl_arena_free(&own->arena);
}

bl_status bl_audit_scan_run(bl_audit_scan *pass, uint64_t end, bl_error *error) {
    bl_scanner scanner = {.scratch_size = sizeof(scratch),
                          .work = parses(pass) ? parse_span : NULL,
                          .finish = finish_span,
                          .release = release};
    return bl_store_scan(pass->snapshot->txn, pass->done, end, &scanner, pass, error);
}

static bl_status check_new(bl_audit_scan *pass, uint64_t from, bl_error *error) {
    bl_snapshot *snapshot = pass->snapshot;
    BL_TRY(bl_audit_scan_run(pass, snapshot->size, error));
    BL_TRY(
        bl_report_entries(pass->cross_check, snapshot, from, pass->progress, pass->report, error));
    BL_TRY(bl_audit_signatures(pass->cross_check, snapshot, from, pass->progress, pass->report,
                               error));
    bl_numbers fresh = pass->standings;
    for (; fresh.count > 0 && fresh.items[0] < from; fresh.count--)
        fresh.items++;
    bl_audit_standings_scope scope = {
        .entries = &fresh, .to = snapshot->size, .cited = BL_NO_INDEX, .trust_stored = true};
    return bl_audit_standings(snapshot, &scope, pass->progress, pass->report, error);
}

bl_status bl_audit_entries(bl_cross_check *cross_check, bl_snapshot *snapshot, uint64_t from,
                           bl_report *report, bl_error *error) {
    bl_audit_scan pass = {.snapshot = snapshot,
                          .report = report,
                          .cross_check = cross_check,
                          .done = bl_cross_check_size(cross_check)};
    bl_status status = check_new(&pass, from, error);
    free(pass.standings.items);
    return status;
}
