#include "audit/report_entries.h"

#include "audit/describe.h"
#include "base/text.h"
#include "record/rank.h"

/* One entry under review. */
typedef struct {
    bl_cross_check *cross_check;
    bl_snapshot *snapshot;
    bl_report *report;
    bl_arena arena;
    bl_record record;
    bl_about about;
} review;

static void review_form(review *entry) {
    static const struct {
        bl_verdict verdict;
        const char *code, *words;
    } forms[] = {
        [BL_FORM_UNKNOWN_FIELD] = {.verdict = BL_FINDING,
                                   .code = "unknown-field",
                                   .words = "perhaps from a later version"},
        [BL_FORM_UNKNOWN_KIND] = {.verdict = BL_FINDING,
                                  .code = "unknown-kind",
                                  .words = "only its hash was checked"},
        [BL_FORM_INVALID] = {.verdict = BL_FAULT,
                             .code = "invalid",
                             .words = "no importer would accept it"},
        [BL_FORM_FOREIGN] = {.verdict = BL_FAULT,
                             .code = "not-canonical",
                             .words = "not a canonical manifest"},
    };
    bl_form form = entry->record.form;
    if (form != BL_FORM_VALID)
        bl_report_add(entry->report, forms[form].verdict, forms[form].code, entry->about, "%s: %s",
                      forms[form].words, entry->record.flaw);
}

static void review_standings(review *entry) {
    bl_standings_spec claimed;
    if (!bl_standings_parse(&entry->record, &claimed))
        bl_report_add(entry->report, BL_UNCHECKED, "policy", entry->about,
                      "the Standings at entry %s, whose policy %s is not known",
                      bl_grouped(entry->about.index).text,
                      bl_json_text(entry->record.spec, "policy"));
    else if (claimed.size != entry->about.index)
        bl_report_add(entry->report, BL_FAULT, "standings", entry->about,
                      "these Standings give %s as their size, which is not their index",
                      bl_grouped(claimed.size).text);
}

static bl_status review_relabel(review *entry, uint64_t first, bl_error *error) {
    bl_record original;
    BL_TRY(bl_snapshot_record(entry->snapshot, &entry->arena, first, &original, error));
    if (bl_hash_equal(&original.leaf, &entry->record.leaf))
        bl_report_add(entry->report, BL_FINDING, "duplicate", entry->about,
                      "%s repeats entry %s byte for byte", bl_audit_name(&entry->arena, &original),
                      bl_grouped(first).text);
    else
        bl_report_add(entry->report, BL_FINDING, "relabel", entry->about,
                      "%s is entry %s under other metadata: %s",
                      bl_audit_name(&entry->arena, &entry->record), bl_grouped(first).text,
                      bl_audit_relabel(&entry->arena, &original, &entry->record));
    return BL_OK;
}

static bl_status name_operation(review *entry, const bl_hash *digest, const char **name,
                                bl_error *error) {
    bl_target target;
    bl_record operation = {.digest = *digest};
    BL_TRY(bl_cross_check_find(entry->cross_check, entry->snapshot, digest, &target, error));
    if (target.found)
        BL_TRY(bl_snapshot_record(entry->snapshot, &entry->arena, target.index, &operation, error));
    *name = bl_audit_name(&entry->arena, &operation);
    return BL_OK;
}

static bl_status review_references(review *entry, bl_error *error) {
    const bl_record *record = &entry->record;
    bl_resolution found;
    bl_error flaw;
    BL_TRY(bl_cross_check_resolve(entry->cross_check, entry->snapshot, record->references,
                                  record->reference_count, &found, error));
    for (size_t i = 0; i < record->reference_count; i++) {
        const bl_reference *reference = &record->references[i];
        if (bl_reference_check(reference, &found.targets[i], &record->digest, entry->about.index,
                               &flaw) != BL_OK)
            bl_report_add(entry->report, bl_role_required(reference->role) ? BL_FAULT : BL_FINDING,
                          flaw.code, entry->about, "%s", flaw.message);
    }
    if (bl_operations_agree(found.implemented, found.measured))
        return BL_OK;
    const char *implemented = NULL, *measured = NULL;
    BL_TRY(name_operation(entry, found.implemented, &implemented, error));
    BL_TRY(name_operation(entry, found.measured, &measured, error));
    bl_report_add(entry->report, BL_FINDING, "operation-mismatch", entry->about,
                  "%s runs an implementation of %s on a workload of %s",
                  bl_audit_name(&entry->arena, record), implemented, measured);
    return BL_OK;
}

/* The importer's rule, in the log as it was before this entry. */
static bl_status review_succession(review *entry, bl_error *error) {
    bl_snapshot before = *entry->snapshot;
    before.size = entry->about.index;
    bl_status status =
        bl_successions_check(bl_cross_check_successions(entry->cross_check), &before,
                             entry->record.references, entry->record.reference_count, error);
    if (status == BL_NO)
        bl_report_add(entry->report, BL_FAULT, error->code, entry->about,
                      "no importer would accept this Correction, which %s", error->message);
    return status == BL_NO ? BL_OK : status;
}

static bl_status review_run(review *entry, bl_error *error) {
    uint64_t twin = BL_NO_INDEX;
    bl_record earlier;
    bl_arena *arena = &entry->arena;
    BL_TRY(bl_cross_check_twin(entry->cross_check, entry->snapshot, &entry->record,
                               entry->about.index, &twin, error));
    if (twin == BL_NO_INDEX || entry->record.kind != BL_KIND_RUN)
        return BL_OK;
    BL_TRY(bl_snapshot_record(entry->snapshot, arena, twin, &earlier, error));
    bl_report_add(entry->report, BL_FINDING, "run-changed", entry->about,
                  "%s has the references and observedAt of entry %s, %s, which is not superseded",
                  bl_audit_run(arena, &entry->record), bl_grouped(twin).text,
                  bl_audit_run(arena, &earlier));
    return BL_OK;
}

static bl_status review_entry(review *entry, uint64_t index, bl_error *error) {
    const bl_record *record = &entry->record;
    BL_TRY(bl_snapshot_record(entry->snapshot, &entry->arena, index, &entry->record, error));
    entry->about = (bl_about){index, record->form == BL_FORM_FOREIGN ? NULL : &record->digest};
    review_form(entry);
    if (record->form == BL_FORM_FOREIGN)
        return BL_OK;
    if (record->kind == BL_KIND_STANDINGS)
        review_standings(entry);

    bl_target first;
    BL_TRY(
        bl_cross_check_find(entry->cross_check, entry->snapshot, &record->digest, &first, error));
    if (first.index != index)
        return review_relabel(entry, first.index, error);
    BL_TRY(review_references(entry, error));
    BL_TRY(review_succession(entry, error));
    return bl_kind_is_run(record->kind) ? review_run(entry, error) : BL_OK;
}

bl_status bl_report_entries(bl_cross_check *cross_check, bl_snapshot *snapshot, uint64_t from,
                            bl_progress progress, bl_report *report, bl_error *error) {
    review entry = {.cross_check = cross_check, .snapshot = snapshot};
    bl_numbers unsettled = bl_cross_check_take_unsettled(cross_check);
    bl_status status = BL_OK;
    for (size_t i = 0; i < unsettled.count && status == BL_OK; i++) {
        uint64_t index = unsettled.items[i];
        /* Earlier entries are reviewed too, unheard, since later findings depend on them. */
        entry.report = index >= from ? report : bl_report_new(&entry.arena, false, NULL);
        bl_progress_report(progress, index, snapshot->size);
        status = review_entry(&entry, index, error);
        bl_arena_reset(&entry.arena);
    }
    bl_arena_free(&entry.arena);
    free(unsettled.items);
    return status;
}
