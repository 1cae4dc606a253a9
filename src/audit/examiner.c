#include "audit/examiner.h"

#include "audit/finder.h"
#include "base/map.h"
#include "record/facts.h"

struct bl_examiner {
    bl_finder digests;    /* to the first entry with each */
    bl_finder identities; /* to the earliest run with each that is not known to be superseded */
    bl_map operations;    /* every operation that an entry names */
    BL_VECTOR(uint32_t) named; /* for each entry, its operation's position among those */
    bl_map corrected;          /* from a run's digest to a bit for each state that it was given */
    bl_numbers unsettled;
    bl_successions successions;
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
    bl_successions_free(&examiner->successions);
    free(examiner->named.items);
    free(examiner->unsettled.items);
    free(examiner);
}

uint64_t bl_examiner_size(const bl_examiner *examiner) {
    return examiner->named.count;
}

bl_successions *bl_examiner_successions(bl_examiner *examiner) {
    return &examiner->successions;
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

bl_status bl_examiner_resolve(const bl_examiner *examiner, bl_view *view,
                              const bl_reference *references, size_t count,
                              bl_resolution *resolution, bl_error *error) {
    *resolution = (bl_resolution){0};
    for (size_t i = 0; i < count; i++) {
        bl_role role = references[i].role;
        bl_target *target = &resolution->targets[i];
        BL_TRY(bl_examiner_find(examiner, view, &references[i].digest, target, error));
        if ((role == BL_ROLE_IMPLEMENTATION || role == BL_ROLE_WORKLOAD) &&
            bl_role_accepts(role, target->kind))
            *(role == BL_ROLE_WORKLOAD ? &resolution->measured : &resolution->implemented) =
                &examiner->operations.items[examiner->named.items[target->index]].key;
    }
    return BL_OK;
}

/* Whether all is well with what an entry refers to, among the entries so far. */
static bl_status check_references(const bl_examiner *examiner, bl_view *view,
                                  const bl_glance *glance, uint64_t index, bool *sound,
                                  bl_error *error) {
    const bl_hash *digest = &glance->derived.digest;
    bl_resolution found;
    bl_error flaw;
    BL_TRY(bl_examiner_resolve(examiner, view, glance->references, glance->reference_count, &found,
                               error));
    *sound = bl_operations_agree(found.implemented, found.measured);
    for (size_t i = 0; *sound && i < glance->reference_count; i++)
        *sound = bl_reference_check(&glance->references[i], &found.targets[i], digest, index,
                                    &flaw) == BL_OK;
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
    bool sound = glance->form == BL_FORM_VALID && glance->derived.kind != BL_KIND_STANDINGS &&
                 glance->correction != BL_STATE_SUPERSEDED;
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
        BL_TRY(check_references(examiner, view, glance, index, &sound, error));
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

bl_numbers bl_examiner_take_unsettled(bl_examiner *examiner) {
    bl_numbers unsettled = examiner->unsettled;
    examiner->unsettled = (bl_numbers){0};
    return unsettled;
}
