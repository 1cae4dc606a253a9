#include "audit/recount.h"

#include "base/text.h"
#include "query/standings.h"
#include "query/tally.h"

#define STRIDE 16384 /* entries between beats */

typedef struct {
    bl_view whole; /* the kept rows may be those of an entry that is not signed yet */
    bl_report *report;
    bl_pulse pulse;
    uint64_t size, from, latest; /* of the view, and which of its Standings are wanted */
    uint64_t kept;               /* whose rows the store keeps */
    bool rows_checked;
    uint64_t held, failed, skipped;
    uint64_t tallied;
    bl_tally tally;
    bl_arena arena;
} recounting;

static bl_status tally_up_to(recounting *recount, uint64_t end, bl_error *error) {
    while (recount->tallied < end) {
        bl_range stride = {recount->tallied, BL_MIN(end, recount->tallied + STRIDE)};
        bl_pulse_beat(recount->pulse, stride.from, recount->whole.size);
        BL_TRY(bl_tally_scan(&recount->tally, recount->whole.txn, stride, error));
        recount->tallied = stride.to;
    }
    return BL_OK;
}

static void compare(recounting *recount, bl_about about, const bl_tree *claimed,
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

static bl_status check_standings(recounting *recount, uint64_t index, bl_error *error) {
    bl_record record;
    uint64_t size = 0;
    bl_tree claimed;
    bl_arena_reset(&recount->arena);
    BL_TRY(bl_view_record(&recount->whole, &recount->arena, index, &record, error));
    if (!bl_standings_read(&record, &size, &claimed))
        return BL_OK;
    bool wanted = index < recount->size && (index >= recount->from || index == recount->latest);
    recount->skipped += !wanted && index < recount->size;
    if (!wanted && index != recount->kept)
        return BL_OK;
    BL_TRY(tally_up_to(recount, index, error));

    bl_about about = {index, &record.digest};
    bl_rows rows = {0};
    bl_status status = BL_OK;
    bl_tally_rows(&recount->tally, index, &rows);
    if (wanted)
        compare(recount, about, &claimed, &rows.tree);
    if (index == recount->kept) {
        recount->rows_checked = true;
        status = bl_rows_check(recount->whole.txn, &rows, error);
        (void)bl_report_holds(recount->report, status, about, error);
    }
    bl_rows_free(&rows);
    return status == BL_NO ? BL_OK : status;
}

static void sum_up(const recounting *recount) {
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

bl_status bl_recount(bl_view *view, uint64_t from, bl_pulse pulse, bl_report *report,
                     bl_error *error) {
    recounting recount = {bl_view_of(view->txn), report, pulse, view->size, from};
    const bl_logged *latest = NULL;
    BL_TRY(bl_standings_latest(view, &view->arena, &latest, error));
    BL_TRY(bl_rows_kept(view->txn, &recount.kept, error));
    recount.latest = latest ? latest->index : BL_NO_INDEX;

    bl_hash key = bl_kind_key(BL_KIND_STANDINGS);
    bl_numbers indexes = {0};
    bl_status status = bl_store_candidates(view->txn, BL_BY_KIND, &key,
                                           bl_view_range(&recount.whole), &indexes, error);
    for (size_t i = 0; i < indexes.count && status == BL_OK; i++)
        status = check_standings(&recount, indexes.items[i], error);
    if (status == BL_OK)
        sum_up(&recount);
    free(indexes.items);
    bl_tally_free(&recount.tally);
    bl_arena_free(&recount.arena);
    return status;
}
