/* The rules that hold between entries: references, relabels and changed runs.
 *
 * The examiner builds its own tables from the entries and uses none of the store's indexes. It
 * does read the stored digest and kind of entries that it has been given, so an audit checks those
 * first. */
#ifndef BL_AUDIT_EXAMINER_H
#define BL_AUDIT_EXAMINER_H

#include "log/succession.h"
#include "record/report.h"

/* All that an audit keeps of a record while it goes by. */
typedef struct {
    bl_derived derived;
    bl_form form;
    bl_state correction; /* what a Correction does to its subject; active for other kinds */
    bl_hash identity;    /* of a run */
    bl_reference references[BL_REFERENCES_MAX];
    size_t reference_count;
} bl_glance;

/* On any thread. */
void bl_glance_at(const bl_record *record, bl_glance *glance);

typedef struct bl_examiner bl_examiner;

bl_examiner *bl_examiner_new(void);
void bl_examiner_free(bl_examiner *examiner);

/* How many entries it has been given. */
uint64_t bl_examiner_size(const bl_examiner *examiner);

/* Gives it the next entry of the view. Most are settled at once. */
BL_MUST_USE bl_status bl_examiner_add(bl_examiner *examiner, bl_view *view, const bl_glance *glance,
                                      bl_error *error);

/* The entries since the last call that need a second look, ascending. The caller frees them. */
bl_numbers bl_examiner_take_unsettled(bl_examiner *examiner);

/* What the review's checks for cycles have read so far. */
bl_successions *bl_examiner_successions(bl_examiner *examiner);

/* The first entry with that digest. */
BL_MUST_USE bl_status bl_examiner_find(const bl_examiner *examiner, bl_view *view,
                                       const bl_hash *digest, bl_target *target, bl_error *error);

/* What references lead to, in their order, and the operations that a run's implementation and
 * workload name, or NULL. Good until the next entry is added. */
typedef struct {
    bl_target targets[BL_REFERENCES_MAX];
    const bl_hash *implemented, *measured;
} bl_resolution;

BL_MUST_USE bl_status bl_examiner_resolve(const bl_examiner *examiner, bl_view *view,
                                          const bl_reference *references, size_t count,
                                          bl_resolution *resolution, bl_error *error);

/* Whether some Correction gives the run `state`. */
bool bl_examiner_corrected(const bl_examiner *examiner, const bl_hash *run, bl_state state);

/* The index of the earliest run that is not superseded and has the identity of `run`, or
 * BL_NO_INDEX if that is `run` itself or there is none. `index` is where `run` is first logged, or
 * BL_NO_INDEX. Unsettled runs must be asked about first, in order. */
BL_MUST_USE bl_status bl_examiner_twin(const bl_examiner *examiner, bl_view *view,
                                       const bl_record *run, uint64_t index, uint64_t *twin,
                                       bl_error *error);

#endif
