#include "audit/examiner.h"

#include "audit/finder.h"
#include "audit/words.h"
#include "base/map.h"
#include "base/text.h"
#include "record/facts.h"
#include "record/rank.h"

struct bl_examiner {
    bl_finder digests;    /* to the first entry with each */
    bl_finder identities; /* to the earliest run with each that is not known to be superseded */
    bl_map operations;    /* every operation that an entry names */
    BL_VECTOR(uint32_t) named; /* for each entry, its operation's position among those */
    bl_map corrected;          /* from a run's digest to a bit for each state that it was given */
    bl_numbers unsettled;
};

void bl_glance_at(const bl_record *record, bl_glance *glance) {
    glance->derived = bl_derive(record);
    glance->form = record->form;
    glance->correction = bl_state_after(BL_STATE_ACTIVE, record);
    if (bl_kind_is_run(record->kind))
        glance->identity = bl_run_identity(record);
    glance->reference_count = record->reference_count;
    memcpy(glance->references, record->references, sizeof glance->references);
}

bl_examiner *bl_examiner_new(void) {
    return bl_alloc(1, sizeof(bl_examiner));
}

void bl_examiner_free(bl_examiner *examiner) {
    if (!examiner)
        return;
    bl_finder_free(&examiner->digests);
    bl_finder_free(&examiner->identities);
    bl_map_free(&examiner->operations);
    bl_map_free(&examiner->corrected);
    free(examiner->named.items);
    free(examiner->unsettled.items);
    free(examiner);
}

uint64_t bl_examiner_size(const bl_examiner *examiner) {
    return examiner->named.count;
}

bl_status bl_examiner_find(const bl_examiner *examiner, bl_view *view, const bl_hash *digest,
                           bl_target *target, bl_error *error) {
    size_t step = 0;
    *target = (bl_target){0};
    for (const uint32_t *index;
         !target->found && (index = bl_finder_next(&examiner->digests, digest, &step));) {
        bl_summary summary;
        BL_TRY(bl_store_summary(view->txn, *index, &summary, error));
        if (bl_hash_equal(&summary.digest, digest))
            *target = (bl_target){true, summary.kind, *index};
    }
    return BL_OK;
}

bool bl_examiner_corrected(const bl_examiner *examiner, const bl_hash *run, bl_state state) {
    const uint64_t *states = bl_map_get(&examiner->corrected, run);
    return states && (*states >> state & 1);
}

/* Gives the finder's place for `identity`, or NULL. The entry at `known` has that identity. */
static bl_status find_identity(const bl_examiner *examiner, bl_view *view, const bl_hash *identity,
                               uint64_t known, uint32_t **place, bl_error *error) {
    bl_arena arena = {0};
    bl_status status = BL_OK;
    size_t step = 0;
    while ((*place = bl_finder_next(&examiner->identities, identity, &step)) && **place != known) {
        bl_record run;
        status = bl_view_record(view, &arena, **place, &run, error);
        if (status != BL_OK)
            break;
        bl_hash own = bl_run_identity(&run);
        if (bl_hash_equal(&own, identity))
            break;
    }
    bl_arena_free(&arena);
    return status;
}

/* Checks what an entry refers to among the entries so far. With a report, says what is wrong. */
static bl_status check_references(const bl_examiner *examiner, bl_view *view,
                                  const bl_glance *glance, uint64_t index, bl_report *report,
                                  bool *sound, bl_error *error) {
    const bl_hash *digest = &glance->derived.digest, *operations[2];
    size_t named = 0;
    bl_error flaw;
    for (size_t i = 0; i < glance->reference_count; i++) {
        const bl_reference *reference = &glance->references[i];
        bl_target target;
        BL_TRY(bl_examiner_find(examiner, view, &reference->digest, &target, error));
        if (bl_reference_check(reference, &target, digest, index, &flaw) != BL_OK) {
            *sound = false;
            if (report)
                bl_report_add(report, bl_role_required(reference->role) ? BL_FAULT : BL_FINDING,
                              flaw.code, (bl_about){index, digest}, "%s", flaw.message);
        } else if (reference->role == BL_ROLE_IMPLEMENTATION ||
                   reference->role == BL_ROLE_WORKLOAD) {
            operations[named++] =
                &examiner->operations.items[examiner->named.items[target.index]].key;
        }
    }
    if (named == 2 && bl_operations_check(digest, operations[0], operations[1], &flaw) != BL_OK) {
        *sound = false;
        if (report)
            bl_report_add(report, BL_FINDING, flaw.code, (bl_about){index, digest}, "%s",
                          flaw.message);
    }
    return BL_OK;
}

/* Files an entry whose digest is new. */
static bl_status enter(bl_examiner *examiner, bl_view *view, const bl_glance *glance,
                       uint32_t index, bool *sound, bl_error *error) {
    const bl_reference *first = &glance->references[0];
    bl_finder_add(&examiner->digests, &glance->derived.digest, index);
    if (glance->reference_count > 0 && first->role == BL_ROLE_OPERATION)
        examiner->named.items[index] = (uint32_t)*bl_map_put(&examiner->operations, &first->digest,
                                                             examiner->operations.count);
    if (glance->correction != BL_STATE_ACTIVE)
        *bl_map_put(&examiner->corrected, &first->digest, 0) |= 1U << glance->correction;
    if (!bl_kind_is_run(glance->derived.kind))
        return BL_OK;
    uint32_t *twin = NULL;
    BL_TRY(find_identity(examiner, view, &glance->identity, index, &twin, error));
    if (twin)
        *sound = false;
    else
        bl_finder_add(&examiner->identities, &glance->identity, index);
    return BL_OK;
}

bl_status bl_examiner_add(bl_examiner *examiner, bl_view *view, const bl_glance *glance,
                          bl_error *error) {
    if (view->size >= BL_FINDER_MAX)
        return bl_fail(error, BL_TROUBLE, "limit",
                       "a full audit takes up to 2^31 entries; use --quick for this log");
    uint32_t index = (uint32_t)examiner->named.count;
    bool sound = glance->form == BL_FORM_VALID && glance->derived.kind != BL_KIND_STANDINGS;
    *BL_PUSH(&examiner->named) = 0;
    bl_finder_reserve(&examiner->digests, view->size);
    if (glance->form != BL_FORM_FOREIGN) {
        bl_target first;
        BL_TRY(bl_examiner_find(examiner, view, &glance->derived.digest, &first, error));
        if (first.found)
            sound = false;
        else
            BL_TRY(enter(examiner, view, glance, index, &sound, error));
    }
    if (sound)
        BL_TRY(check_references(examiner, view, glance, index, NULL, &sound, error));
    if (!sound)
        *BL_PUSH(&examiner->unsettled) = index;
    return BL_OK;
}

static bl_status is_superseded(const bl_examiner *examiner, bl_view *view, uint64_t index,
                               bool *superseded, bl_error *error) {
    bl_summary run;
    BL_TRY(bl_store_summary(view->txn, index, &run, error));
    *superseded = bl_examiner_corrected(examiner, &run.digest, BL_STATE_SUPERSEDED);
    return BL_OK;
}

bl_status bl_examiner_twin(const bl_examiner *examiner, bl_view *view, const bl_record *run,
                           uint64_t index, uint64_t *twin, bl_error *error) {
    bl_hash identity = bl_run_identity(run);
    uint32_t *place = NULL;
    bool superseded = false;
    *twin = BL_NO_INDEX;
    BL_TRY(find_identity(examiner, view, &identity, index, &place, error));
    if (!place || *place >= index)
        return BL_OK;
    BL_TRY(is_superseded(examiner, view, *place, &superseded, error));
    if (!superseded)
        *twin = *place;
    else if (index != BL_NO_INDEX)
        *place = (uint32_t)index; /* runs are settled in order, so this one is next in line */
    return BL_OK;
}

/* One entry under review. */
typedef struct {
    bl_view *view;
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
        [BL_FORM_UNKNOWN_FIELD] = {BL_FINDING, "unknown-field", "perhaps from a later version"},
        [BL_FORM_UNKNOWN_KIND] = {BL_FINDING, "unknown-kind", "only its hash was checked"},
        [BL_FORM_INVALID] = {BL_FAULT, "invalid", "no importer would accept it"},
        [BL_FORM_FOREIGN] = {BL_FAULT, "not-canonical", "not a canonical manifest"},
    };
    bl_form form = entry->record.form;
    if (form != BL_FORM_VALID)
        bl_report_add(entry->report, forms[form].verdict, forms[form].code, entry->about, "%s: %s",
                      forms[form].words, entry->record.flaw);
}

static void review_standings(review *entry) {
    uint64_t size = 0;
    bl_tree rows;
    if (!bl_standings_read(&entry->record, &size, &rows))
        bl_report_add(entry->report, BL_UNCHECKED, "policy", entry->about,
                      "the Standings at entry %s, whose policy %s is not known",
                      bl_grouped(entry->about.index).text,
                      bl_json_text(entry->record.spec, "policy"));
    else if (size != entry->about.index)
        bl_report_add(entry->report, BL_FAULT, "standings", entry->about,
                      "these Standings give %s as their size, which is not their index",
                      bl_grouped(size).text);
}

static bl_status review_relabel(review *entry, uint64_t first, bl_error *error) {
    bl_record original;
    BL_TRY(bl_view_record(entry->view, &entry->arena, first, &original, error));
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

static bl_status review_run(bl_examiner *examiner, review *entry, bl_error *error) {
    uint64_t twin = BL_NO_INDEX;
    bl_record earlier;
    bl_arena *arena = &entry->arena;
    BL_TRY(
        bl_examiner_twin(examiner, entry->view, &entry->record, entry->about.index, &twin, error));
    if (twin == BL_NO_INDEX || entry->record.kind != BL_KIND_RUN)
        return BL_OK;
    BL_TRY(bl_view_record(entry->view, arena, twin, &earlier, error));
    bl_report_add(entry->report, BL_FINDING, "run-changed", entry->about,
                  "%s has the references and observedAt of entry %s, %s, which is not superseded",
                  bl_audit_run(arena, &entry->record), bl_grouped(twin).text,
                  bl_audit_run(arena, &earlier));
    return BL_OK;
}

static bl_status review_entry(bl_examiner *examiner, review *entry, uint64_t index,
                              bl_error *error) {
    const bl_record *record = &entry->record;
    BL_TRY(bl_view_record(entry->view, &entry->arena, index, &entry->record, error));
    entry->about = (bl_about){index, record->form == BL_FORM_FOREIGN ? NULL : &record->digest};
    review_form(entry);
    if (record->form == BL_FORM_FOREIGN)
        return BL_OK;
    if (record->kind == BL_KIND_STANDINGS)
        review_standings(entry);

    bl_target first;
    BL_TRY(bl_examiner_find(examiner, entry->view, &record->digest, &first, error));
    if (first.index != index)
        return review_relabel(entry, first.index, error);
    bl_glance glance;
    bool sound = true;
    bl_glance_at(record, &glance);
    BL_TRY(check_references(examiner, entry->view, &glance, index, entry->report, &sound, error));
    return bl_kind_is_run(record->kind) ? review_run(examiner, entry, error) : BL_OK;
}

bl_status bl_examiner_settle(bl_examiner *examiner, bl_view *view, uint64_t from, bl_pulse pulse,
                             bl_report *report, bl_error *error) {
    review entry = {.view = view};
    bl_status status = BL_OK;
    for (size_t i = 0; i < examiner->unsettled.count && status == BL_OK; i++) {
        uint64_t index = examiner->unsettled.items[i];
        /* Earlier entries are reviewed too, unheard, since later findings depend on them. */
        entry.report = index >= from ? report : bl_report_new(&entry.arena, false, NULL);
        bl_pulse_beat(pulse, index, view->size);
        status = review_entry(examiner, &entry, index, error);
        bl_arena_reset(&entry.arena);
    }
    bl_arena_free(&entry.arena);
    examiner->unsettled.count = 0;
    return status;
}
