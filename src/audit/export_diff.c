#include "audit/export_diff.h"

#include "audit/claims.h"
#include "audit/describe.h"
#include "base/map.h"
#include "base/text.h"
#include "store/derive.h"

/* A run of the export that the log lacks, or that may stand in for an earlier one. Which it is
 * shows only once the whole export has been read. */
typedef struct {
    bl_hash digest;
    const char *words;
    uint64_t twin;
    bool logged;
} unmatched_run;

/* A row that shows a superseded run, and so needs a newer row that names its id. */
typedef struct {
    uint64_t index;
    bl_hash id;
} outdated;

/* What is known of an entry. */
enum { EXPORTED = 1, NAMED = 2 /* by a difference */ };

typedef struct {
    const bl_cross_check *cross_check;
    bl_snapshot *snapshot;
    bl_report *report;
    bl_progress progress;
    uint64_t runs;
    uint8_t *marks;  /* for each entry */
    bl_map unlogged; /* the leaves of entries that the log lacks */
    BL_VECTOR(unmatched_run) unmatched;
    BL_VECTOR(outdated) outdated;
    bl_map superseded;       /* the hash of each supersedesId */
    bl_arena arena, scratch; /* for the doubts, and for one record */
} comparison;

static bl_status say_relabelled(comparison *all, const bl_record *record, uint64_t first,
                                bl_error *error) {
    bool run = bl_kind_is_run(record->kind);
    bl_record logged;
    BL_TRY(bl_snapshot_record(all->snapshot, &all->scratch, first, &logged, error));
    bl_report_add(all->report, run ? BL_DIFFERENCE : BL_FINDING,
                  run ? "relabelled" : "record-relabelled", (bl_about){first, &record->digest},
                  "in the export, %s has other metadata: %s", bl_audit_name(&all->scratch, &logged),
                  bl_audit_relabel(&all->scratch, &logged, record));
    return BL_OK;
}

/* True the first time for an entry, which keeps a run to one difference. */
static bool name_once(comparison *all, uint64_t index) {
    bool fresh = !(all->marks[index] & NAMED);
    all->marks[index] |= NAMED;
    return fresh;
}

/* For every row, since an export may list a run twice and in two states. */
static void compare_state(comparison *all, const bl_item *item, uint64_t first) {
    const bl_record *run = &item->record;
    const char *id = item->claims.row_id;
    bool retracted = bl_cross_check_corrected(all->cross_check, &run->digest, BL_STATE_RETRACTED);
    bl_about about = {first, &run->digest};
    if (item->claims.retracted_at) {
        if (!retracted)
            bl_report_add(
                all->report, BL_FINDING, "retraction-unlogged", about,
                "%s is retracted in the export only; `import --maintainer` would log that",
                bl_audit_run(&all->scratch, run));
    } else if (retracted && name_once(all, first)) {
        bl_report_add(all->report, BL_DIFFERENCE, "unretracted", about,
                      "%s is retracted in the log, but not in the export",
                      bl_audit_run(&all->scratch, run));
    } else if (bl_cross_check_corrected(all->cross_check, &run->digest, BL_STATE_SUPERSEDED)) {
        *BL_PUSH(&all->outdated) =
            (outdated){.index = first, .id = id ? bl_sha256(bl_str(id)) : (bl_hash){{0}}};
    }
}

static bl_status settle_outdated(comparison *all, const outdated *row, bl_error *error) {
    bl_record run;
    if (bl_map_get(&all->superseded, &row->id) || !name_once(all, row->index))
        return BL_OK;
    bl_arena_reset(&all->scratch);
    BL_TRY(bl_snapshot_record(all->snapshot, &all->scratch, row->index, &run, error));
    bl_report_add(all->report, BL_DIFFERENCE, "unretracted", (bl_about){row->index, &run.digest},
                  "%s is superseded in the log, but no row of the export supersedes it",
                  bl_audit_run(&all->scratch, &run));
    return BL_OK;
}

static bl_status note_unmatched(comparison *all, const bl_record *run, const bl_target *first,
                                bl_error *error) {
    uint64_t twin = BL_NO_INDEX;
    BL_TRY(bl_cross_check_twin(all->cross_check, all->snapshot, run,
                               first->found ? first->index : BL_NO_INDEX, &twin, error));
    if (!first->found || twin != BL_NO_INDEX)
        *BL_PUSH(&all->unmatched) = (unmatched_run){.digest = run->digest,
                                                    .words = bl_audit_run(&all->arena, run),
                                                    .twin = twin,
                                                    .logged = first->found};
    return BL_OK;
}

static bl_status compare_item(void *context, const bl_item *item, const bl_target *place,
                              bl_error *error) {
    comparison *all = context;
    const bl_record *record = &item->record;
    bool run = bl_kind_is_run(record->kind);
    bl_arena_reset(&all->scratch);
    bl_progress_report(all->progress, 0, 0);
    if (item->claims.supersedes_id) {
        bl_hash id = bl_sha256(bl_str(item->claims.supersedes_id));
        (void)bl_map_put(&all->superseded, &id, 0);
    }
    if (place->found ? !run : (*bl_map_put(&all->unlogged, &record->leaf, 0))++ > 0)
        return BL_OK;

    bl_target first;
    BL_TRY(bl_cross_check_find(all->cross_check, all->snapshot, &record->digest, &first, error));
    bool again = first.found && all->marks[first.index];
    if (first.found)
        all->marks[first.index] |= EXPORTED;
    all->runs += run && !again;
    if (first.found && !place->found)
        return name_once(all, first.index) ? say_relabelled(all, record, first.index, error)
                                           : BL_OK;
    if (!run)
        bl_report_add(all->report, BL_FINDING, "record-unlogged",
                      (bl_about){BL_NO_INDEX, &record->digest}, "the log lacks the %s %s",
                      bl_kind_name(record->kind), bl_audit_name(&all->scratch, record));
    else if (first.found)
        compare_state(all, item, first.index);
    return run && !again ? note_unmatched(all, record, &first, error) : BL_OK;
}

static bl_status report_unmatched(comparison *all, const unmatched_run *run, bl_error *error) {
    if (run->twin != BL_NO_INDEX && !all->marks[run->twin]) {
        bl_record logged;
        all->marks[run->twin] = NAMED;
        BL_TRY(bl_snapshot_record(all->snapshot, &all->scratch, run->twin, &logged, error));
        bl_report_add(all->report, BL_DIFFERENCE, "changed", (bl_about){run->twin, &logged.digest},
                      "the log has %s, and in its place the export has %s",
                      bl_audit_run(&all->scratch, &logged), run->words);
    } else if (!run->logged) {
        bl_report_add(all->report, BL_DIFFERENCE, "unlogged", (bl_about){BL_NO_INDEX, &run->digest},
                      "%s is in the export, but was never logged", run->words);
    }
    return BL_OK;
}

static bl_status check_dropped(comparison *all, uint64_t index, bl_error *error) {
    bl_summary entry;
    bl_target first;
    bl_record run;
    BL_TRY(bl_store_summary(all->snapshot->txn, index, &entry, error));
    if (!bl_kind_is_run(entry.kind) ||
        bl_cross_check_corrected(all->cross_check, &entry.digest, BL_STATE_RETRACTED))
        return BL_OK;
    BL_TRY(bl_cross_check_find(all->cross_check, all->snapshot, &entry.digest, &first, error));
    if (first.index != index)
        return BL_OK;
    BL_TRY(bl_snapshot_record(all->snapshot, &all->scratch, index, &run, error));
    bl_report_add(all->report, BL_DIFFERENCE, "dropped", (bl_about){index, &entry.digest},
                  "%s is logged and not retracted, but the export lacks it",
                  bl_audit_run(&all->scratch, &run));
    return BL_OK;
}

static bl_status compare(comparison *all, bl_reader *reader, bl_error *error) {
    bool whole = false;
    BL_TRY(bl_claims_each(all->snapshot, reader, compare_item, all, all->report, &whole, error));
    for (size_t i = 0; i < all->unmatched.count; i++) {
        bl_progress_report(all->progress, 0, 0);
        bl_arena_reset(&all->scratch);
        BL_TRY(report_unmatched(all, &all->unmatched.items[i], error));
    }
    for (size_t i = 0; whole && i < all->outdated.count; i++) {
        bl_progress_report(all->progress, 0, 0);
        BL_TRY(settle_outdated(all, &all->outdated.items[i], error));
    }
    for (uint64_t index = 0; whole && index < all->snapshot->size; index++) {
        bl_progress_report(all->progress, index, all->snapshot->size);
        bl_arena_reset(&all->scratch);
        if (!all->marks[index])
            BL_TRY(check_dropped(all, index, error));
    }
    if (whole)
        bl_report_add(all->report, BL_CHECKED, "against", BL_ABOUT_NOTHING,
                      "the export's %s runs were compared with the log's",
                      bl_grouped(all->runs).text);
    else
        bl_report_add(all->report, BL_UNCHECKED, "against", BL_ABOUT_NOTHING,
                      "which runs were dropped, since some of the export cannot be read");
    return BL_OK;
}

bl_status bl_export_diff(const bl_cross_check *cross_check, bl_snapshot *snapshot,
                         const bl_source *export, bl_progress progress, bl_report *report,
                         bl_error *error) {
    comparison all = {.cross_check = cross_check,
                      .snapshot = snapshot,
                      .report = report,
                      .progress = progress,
                      .marks = bl_alloc(snapshot->size, 1)};
    bl_reader *reader = bl_reader_new(export, 0);
    bl_status status = compare(&all, reader, error);
    bl_reader_free(reader);
    free(all.marks);
    free(all.outdated.items);
    bl_map_free(&all.superseded);
    free(all.unmatched.items);
    bl_map_free(&all.unlogged);
    bl_arena_free(&all.arena);
    bl_arena_free(&all.scratch);
    return status;
}
