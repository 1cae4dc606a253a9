#include "audit/recount.h"

#include "base/text.h"
#include "query/standings.h"

bl_status bl_recount_plan(bl_recount *recount, bl_view *view, bl_error *error) {
    recount->size = view->size;
    const bl_logged *latest = NULL;
    BL_TRY(bl_standings_latest(view, &view->arena, &latest, error));
    BL_TRY(bl_rows_kept(view->txn, &recount->kept, error));
    recount->latest = latest ? latest->index : BL_NO_INDEX;
    recount->end = latest ? latest->index : 0;
    if (recount->kept != BL_NO_INDEX)
        recount->end = BL_MAX(recount->end, recount->kept);
    return BL_OK;
}

static void compare(bl_recount *recount, bl_about about, const bl_tree *claimed,
                    const bl_tree *actual) {
    if (claimed->size == actual->size && bl_hash_equal(&claimed->root, &actual->root)) {
        recount->held++;
        return;
    }
    recount->failed++;
    bl_report_add(recount->report, BL_FAULT, "standings", about,
                  "these Standings sign %s rows with the root %s, but the entries before them give "
                  "%s rows with the root %s: %s",
                  bl_grouped(claimed->size).text, bl_hash_base64(&claimed->root).text,
                  bl_grouped(actual->size).text, bl_hash_base64(&actual->root).text,
                  claimed->size == actual->size ? "a rank, value or state is false"
                                                : "a run is left out or made up");
}

static bl_status check_standings(bl_recount *recount, bl_txn *txn, const bl_record *record,
                                 uint64_t index, bl_error *error) {
    uint64_t size = 0;
    bl_tree claimed;
    if (!bl_standings_read(record, &size, &claimed))
        return BL_OK;
    bool wanted = index < recount->size && (index >= recount->from || index == recount->latest);
    recount->skipped += !wanted && index < recount->size;
    if (!wanted && index != recount->kept)
        return BL_OK;

    bl_about about = {index, &record->digest};
    bl_rows rows = {0};
    bl_status status = BL_OK;
    bl_pulse_beat(recount->pulse, index, recount->size);
    bl_tally_rows(&recount->tally, index, &rows);
    if (wanted)
        compare(recount, about, &claimed, &rows.tree);
    if (index == recount->kept) {
        recount->rows_checked = true;
        status = bl_rows_check(txn, &rows, error);
        (void)bl_report_holds(recount->report, status, about, error);
    }
    bl_rows_free(&rows);
    return status == BL_NO ? BL_OK : status;
}

bl_status bl_recount_span(bl_recount *recount, bl_txn *txn, const bl_span *span, bool has_standings,
                          bl_tally *tally, bl_error *error) {
    if (!has_standings) {
        bl_tally_move(&recount->tally, tally);
        return BL_OK;
    }
    /* The tally must stop at each Standings entry, so such a span is read again, one by one. */
    bl_tally_free(tally);
    bl_arena arena = {0};
    bl_status status = BL_OK;
    for (size_t i = 0; i < span->count && status == BL_OK; i++) {
        bl_record record;
        bl_record_read_in_place(&arena, span->entries[i], &span->leaves[i], &record);
        status = check_standings(recount, txn, &record, span->first + i, error);
        bl_tally_add(&recount->tally, &record, span->first + i);
        bl_arena_reset(&arena);
    }
    bl_arena_free(&arena);
    return status;
}

void bl_recount_finish(const bl_recount *recount) {
    if (recount->kept != BL_NO_INDEX && !recount->rows_checked)
        bl_report_add(recount->report, BL_FAULT, "index", BL_ABOUT_NOTHING,
                      "the store keeps rows for entry %s, which is no Standings entry; `benchlog "
                      "reindex` rebuilds them",
                      bl_grouped(recount->kept).text);
    if (recount->held > 0 && recount->failed == 0)
        bl_report_add(recount->report, BL_CHECKED, "standings", BL_ABOUT_NOTHING,
                      "%s recomputed, up to entry %s: every rank and state is true",
                      bl_grouped(recount->held).text, bl_grouped(recount->latest).text);
    if (recount->skipped > 0)
        bl_report_add(recount->report, BL_UNCHECKED, "standings", BL_ABOUT_NOTHING,
                      "%s earlier Standings; --all-standings recomputes them",
                      bl_grouped(recount->skipped).text);
}

void bl_recount_free(bl_recount *recount) {
    bl_tally_free(&recount->tally);
}
