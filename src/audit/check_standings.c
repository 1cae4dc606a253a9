#include "audit/check_standings.h"

#include "base/text.h"
#include "standings/tally.h"

#define STRIDE 16384 /* entries between beats */

typedef struct {
    bl_snapshot whole; /* the kept rows may be those of an entry that is not signed yet */
    bl_report *report;
    bl_progress progress;
    const bl_audit_standings_scope *scope;
    uint64_t latest; /* in the scope */
    uint64_t kept;   /* whose rows the store keeps */
    bool rows_checked;
    uint64_t held, failed, skipped, unknown;
    uint64_t last_held, tallied;
    bl_tally tally;
    bl_arena arena;
} recounting;

static bl_status tally_up_to(recounting *recount, uint64_t end, bl_error *error) {
    while (recount->tallied < end) {
        bl_range stride = {recount->tallied, BL_MIN(end, recount->tallied + STRIDE)};
        bl_progress_report(recount->progress, stride.from, recount->whole.size);
        BL_TRY(bl_tally_scan(&recount->tally, recount->whole.txn, stride, error));
        recount->tallied = stride.to;
    }
    return BL_OK;
}

static void compare(recounting *recount, bl_about about, const bl_tree *claimed,
                    const bl_tree *actual) {
    if (claimed->size == actual->size && bl_hash_equal(&claimed->root, &actual->root)) {
        recount->held++;
        recount->last_held = about.index;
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

static bl_status find_latest(recounting *recount, bl_error *error) {
    const bl_audit_standings_scope *scope = recount->scope;
    for (size_t i = scope->entries->count; i-- > 0 && recount->latest == BL_NO_INDEX;) {
        bl_record record;
        uint64_t index = scope->entries->items[i], size = 0;
        bl_tree rows;
        bl_arena_reset(&recount->arena);
        BL_TRY(bl_snapshot_record(&recount->whole, &recount->arena, index, &record, error));
        if (index < scope->to && record.kind == BL_KIND_STANDINGS &&
            bl_standings_read(&record, &size, &rows))
            recount->latest = index;
    }
    return BL_OK;
}

static bl_status check_standings(recounting *recount, uint64_t index, bl_error *error) {
    const bl_audit_standings_scope *scope = recount->scope;
    bl_record record;
    uint64_t size = 0;
    bl_tree claimed;
    bl_progress_report(recount->progress, index, recount->whole.size);
    bl_arena_reset(&recount->arena);
    BL_TRY(bl_snapshot_record(&recount->whole, &recount->arena, index, &record, error));
    if (record.kind != BL_KIND_STANDINGS)
        return BL_OK;
    if (!bl_standings_read(&record, &size, &claimed)) {
        recount->unknown += index < scope->to;
        return BL_OK;
    }
    bool wanted = index == scope->cited ||
                  (index < scope->to && (index >= scope->from || index == recount->latest));
    recount->skipped += !wanted && index < scope->to;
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
    uint64_t others = recount->skipped + recount->unknown;
    if (recount->held > 0 && recount->failed == 0 && others == 0)
        bl_report_add(recount->report, BL_CHECKED, "standings", BL_ABOUT_NOTHING,
                      "%s recomputed, up to entry %s: every rank and state is true",
                      bl_grouped(recount->held).text, bl_grouped(recount->last_held).text);
    else if (recount->held > 0 && recount->failed == 0)
        bl_report_add(recount->report, BL_CHECKED, "standings", BL_ABOUT_NOTHING,
                      "only %s of %s recomputed, up to entry %s, with no difference",
                      bl_grouped(recount->held).text, bl_grouped(recount->held + others).text,
                      bl_grouped(recount->last_held).text);
    if (recount->skipped > 0)
        bl_report_add(recount->report, BL_UNCHECKED, "standings", BL_ABOUT_NOTHING,
                      "%s Standings before --since, which may be false unless `audit --save` wrote "
                      "that file; --all-standings recomputes them",
                      bl_grouped(recount->skipped).text);
}

bl_status bl_audit_standings(bl_snapshot *snapshot, const bl_audit_standings_scope *scope,
                             bl_progress progress, bl_report *report, bl_error *error) {
    recounting recount = {.whole = bl_snapshot_of(snapshot->txn),
                          .report = report,
                          .progress = progress,
                          .scope = scope,
                          .latest = BL_NO_INDEX};
    bl_status status = bl_rows_kept(snapshot->txn, &recount.kept, error);
    if (status == BL_OK)
        status = find_latest(&recount, error);
    for (size_t i = 0; i < scope->entries->count && status == BL_OK; i++)
        status = check_standings(&recount, scope->entries->items[i], error);
    if (status == BL_OK)
        sum_up(&recount);
    bl_tally_free(&recount.tally);
    bl_arena_free(&recount.arena);
    return status;
}
