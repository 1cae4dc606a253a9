#include "audit/pass.h"

#include "audit/audit.h"
#include "audit/review.h"

typedef struct {
    bl_arena arena;
    bl_glance glances[BL_SPAN_SIZE];
} scratch;

static bl_status parse_span(void *context, const bl_span *span, bl_error *error) {
    (void)context, (void)error;
    scratch *own = span->scratch;
    for (size_t i = 0; i < span->count; i++) {
        bl_record record;
        bl_record_read_in_place(&own->arena, span->entries[i], &span->leaves[i], &record);
        bl_glance_at(&record, &own->glances[i]);
        bl_arena_reset(&own->arena);
    }
    return BL_OK;
}

/* What is derived can be damaged while the entries are sound. The pass then goes on, to tell. */
static bl_status check_stored(bl_pass *pass, const bl_derived *derived, bl_error *error) {
    if (!pass->checker || pass->misfiled)
        return BL_OK;
    bl_status status = bl_checker_add(pass->checker, derived, error);
    pass->misfiled = status != BL_OK;
    return bl_audit_blame(pass->report, status, (bl_about){.index = pass->done}, error);
}

static bl_status finish_span(void *context, const bl_span *span, bl_error *error) {
    bl_pass *pass = context;
    scratch *own = span->scratch;
    for (size_t i = 0; i < span->count; i++) {
        const bl_derived *derived = &own->glances[i].derived;
        BL_TRY(check_stored(pass, pass->examiner ? derived : &(bl_derived){.leaf = span->leaves[i]},
                            error));
        /* A canonical entry spells out its kind. */
        if (pass->examiner ? derived->kind == BL_KIND_STANDINGS
                           : bl_slice_contains(span->entries[i], bl_kind_name(BL_KIND_STANDINGS)))
            *BL_PUSH(&pass->standings) = pass->done;
        if (pass->examiner && !pass->misfiled && pass->done < pass->view->size)
            BL_TRY(bl_examiner_add(pass->examiner, pass->view, &own->glances[i], error));
        pass->done++;
        if (pass->heads) {
            bl_edge_add(&pass->heads->edge, 0, &span->leaves[i]);
            BL_TRY(bl_heads_step(pass->heads, error));
        }
    }
    bl_pulse_beat(pass->pulse, pass->done, bl_store_size(pass->view->txn));
    return BL_OK;
}

static void release(void *argument) {
    scratch *own = argument;
    bl_arena_free(&own->arena);
}

bl_status bl_pass_run(bl_pass *pass, uint64_t end, bl_error *error) {
    bl_scanner scanner = {sizeof(scratch), pass->examiner ? parse_span : NULL, finish_span,
                          release};
    return bl_store_scan(pass->view->txn, pass->done, end, &scanner, pass, error);
}

bl_status bl_audit_entries(bl_examiner *examiner, bl_view *view, uint64_t from, bl_report *report,
                           bl_error *error) {
    bl_pass pass = {view, report, .examiner = examiner, .done = bl_examiner_size(examiner)};
    bl_status status = bl_pass_run(&pass, view->size, error);
    free(pass.standings.items);
    BL_TRY(status);
    return bl_review(examiner, view, from, pass.pulse, report, error);
}
