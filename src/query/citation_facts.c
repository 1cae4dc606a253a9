#include "query/citation_facts.h"

#include "base/text.h"
#include "query/credit.h"
#include "query/item.h"
#include "render/format.h"
#include "verify/citation.h"
#include "verify/verify.h"
#include "json/write.h"

void bl_cite_warn(bl_arena *arena, cJSON *result, const char *code, const char *format, ...) {
    bl_buf message = {0};
    BL_BUF_FORMAT(&message, format);
    cJSON *warning = bl_json_put_object(arena, (cJSON *)bl_json_get(result, "warnings"), NULL);
    bl_json_put_text(arena, warning, "code", code);
    bl_json_put_text(arena, warning, "message", message.data);
    bl_buf_free(&message);
}

void bl_cite_set_submitter(bl_arena *arena, cJSON *result, const char *submitter) {
    if (!submitter || strcmp(submitter, "operator") == 0)
        return;
    (void)cJSON_DetachItemFromObjectCaseSensitive(result, "submitter");
    bl_json_put_text(arena, result, "submitter", submitter);
}

const char *bl_member_place_text(bl_arena *arena, const bl_group_member *run, uint64_t size) {
    if (!run->rank)
        return bl_arena_printf(arena, "no rank in this log at size %s (%s)", bl_grouped(size).text,
                               bl_unranked_reason(run));
    return bl_arena_printf(arena, "%s in this log at size %s",
                           bl_place_text(arena, run->rank, run->of, run->position, run->tied),
                           bl_grouped(size).text);
}

/* The next manifest of `kind` among the citation's entries from `*entry` on, or NULL. */
static const cJSON *take_manifest(const cJSON **entry, bl_kind kind) {
    while (*entry) {
        const cJSON *manifest = bl_json_get(*entry, "manifest");
        *entry = (*entry)->next;
        if (bl_kind_of(manifest) == kind)
            return manifest;
    }
    return NULL;
}

/* The entry of the subject's implementation, if the citation holds it. */
static bool find_implementation(bl_arena *arena, const cJSON *citation, const bl_record *subject,
                                bl_logged *implementation) {
    const cJSON *entry = bl_json_get(citation, "entries")->child;
    for (; entry && subject->kind == BL_KIND_RUN; entry = entry->next) {
        const cJSON *manifest = bl_json_get(entry, "manifest");
        if (bl_kind_of(manifest) != BL_KIND_IMPLEMENTATION)
            continue;
        bl_buf bytes = {0};
        bl_json_write_canonical(&bytes, manifest);
        bl_record_read(arena, bl_arena_adopt(arena, &bytes), &implementation->record);
        implementation->index = bl_count_at(entry, "index");
        return bl_hash_equal(&implementation->record.digest,
                             bl_record_reference(subject, BL_ROLE_IMPLEMENTATION));
    }
    return false;
}

/* A run without authors is credited to those of its kernel. */
static void put_credit(bl_arena *arena, const cJSON *citation, const bl_verified *verified,
                       const bl_logged *first, cJSON *result) {
    bl_logged subject = {.index = verified->index, .record = verified->subject}, kernel = {0};
    bool held = find_implementation(arena, citation, &subject.record, &kernel);
    cJSON *credit =
        bl_credit_json(arena, subject.index, first ? first : &subject, held ? &kernel : NULL);
    const cJSON *authors = bl_json_get(credit, "authors");
    bl_json_put_text(arena, result, "title", bl_json_text(credit, "title"));
    bl_json_put(
        result, "authors",
        bl_json_copy(arena, authors->child ? authors : bl_json_get(credit, "kernelAuthors")));
    bl_json_put(result, "credit", credit);
    if (cJSON_IsTrue(bl_json_get(credit, "relabel")))
        bl_cite_warn(arena, result, "relabel",
                     "entry %s is only %s; the reference gives that title and those authors",
                     bl_grouped(subject.index).text, bl_credit_relabel_text(arena, credit));
}

/* Warns of each Correction, and keeps the first that gives the run its `state`. */
static void put_corrections(bl_arena *arena, const cJSON *citation, const char *state,
                            cJSON *result) {
    const cJSON *entry = bl_json_get(citation, "entries")->child, *correction = NULL;
    const cJSON *deciding = NULL;
    while ((correction = take_manifest(&entry, BL_KIND_CORRECTION))) {
        const cJSON *spec = bl_json_get(correction, "spec");
        bl_cite_warn(arena, result, bl_correction_state(spec), "THIS RUN WAS %s",
                     bl_correction_alarm(arena, spec));
        if (!deciding && strcmp(bl_correction_state(spec), state) == 0)
            deciding = spec;
    }
    bl_json_put(result, "correction",
                deciding ? bl_json_copy(arena, deciding) : bl_json_new(arena, cJSON_NULL));
}

static void put_correctness(bl_arena *arena, const cJSON *citation, const bl_record *subject,
                            cJSON *result) {
    const char *comparator = NULL;
    const cJSON *entry = subject->kind == BL_KIND_RUN ? bl_first_at(citation, "entries") : NULL;
    for (; entry; entry = entry->next)
        if (bl_role_accepts(BL_ROLE_WORKLOAD, bl_kind_of(bl_json_get(entry, "manifest"))))
            comparator = bl_json_text(entry, "manifest.spec.correctness.comparator");
    if (comparator)
        bl_json_put_bool(arena, result, "correctnessChecked",
                         strcmp(comparator, "not_asserted") != 0);
    else
        bl_json_put_text(arena, result, "correctnessChecked", NULL);
}

static void put_subject(bl_arena *arena, const bl_verified *verified, cJSON *result) {
    const bl_record *subject = &verified->subject;
    bl_json_put_digest(arena, result, "digest", &subject->digest);
    bl_json_put_uint(arena, result, "index", verified->index);
    bl_json_put_text(arena, result, "kind", bl_kind_name(subject->kind));
    bl_measure measure;
    bool known = bl_kind_is_run(subject->kind) && subject->form <= BL_FORM_UNKNOWN_FIELD;
    bl_json_put_text(arena, result, "observedAt",
                     known ? bl_json_text(subject->spec, "observedAt") : NULL);
    bl_json_put_text(arena, result, "status", known ? bl_json_text(subject->spec, "status") : NULL);
    bl_json_put_text(arena, result, "source", known ? subject->source : NULL);
    bl_json_put_text(arena, result, "submitter", NULL);
    bl_json_put_array(arena, result, "signers");
    bl_json_put_text(arena, result, "measurement",
                     known && bl_primary_measure(subject, &measure)
                         ? bl_arena_printf(arena, "%s %s %s", bl_measure_text(arena, &measure),
                                           measure.statistic, measure.metric)
                         : NULL);
}

/* A rank that a later policy has shown to be wrong is not worded at all. */
static void put_place(bl_arena *arena, const cJSON *citation, const bl_verified *verified,
                      cJSON *result) {
    const cJSON *standing = bl_json_get(citation, "standing");
    bl_group_member run = {0};
    bl_policy policy;
    if (verified->rank &&
        bl_policy_named(bl_json_text(standing, "manifest.spec.policy"), &policy)) {
        run = bl_group_member_under(policy, &verified->subject, verified->first_index);
        run.rank = (uint32_t)verified->rank;
        run.of = (uint32_t)verified->of;
        run.position = (uint32_t)bl_optional_count_at(standing, "row.position");
        run.tied = (uint32_t)bl_optional_count_at(standing, "row.tied");
    }
    bl_json_put_optional(arena, result, "position", run.position, run.position);
    bl_json_put_optional(arena, result, "tied", run.tied, run.tied);
    bl_json_put_text(
        arena, result, "place",
        run.rank && !run.misranked
            ? bl_arena_printf(arena, "%s, %s",
                              bl_member_place_text(arena, &run, verified->standing_size),
                              bl_direction_text(run.descending))
            : NULL);
    if (run.misranked)
        bl_cite_warn(arena, result, "misranked",
                     "this run is misranked: the standing follows %s, which takes a wrong value or "
                     "order for it; references leave that rank out, and benchlog standings logs "
                     "the right one",
                     bl_policy_name(run.policy));
}

static void put_standing(bl_arena *arena, const cJSON *citation, const bl_verified *verified,
                         cJSON *result) {
    const char *state = bl_state_name(verified->state);
    bl_json_put_text(arena, result, "state", verified->state_known ? state : NULL);
    bl_json_put_optional(arena, result, "rank", verified->rank, (double)verified->rank);
    bl_json_put_optional(arena, result, "of", verified->rank, (double)verified->of);
    bl_json_put_optional(arena, result, "standingSize", verified->standing_size,
                         (double)verified->standing_size);
    bl_json_put_array(arena, result, "warnings");
    put_place(arena, citation, verified, result);
    if (!bl_kind_is_run(verified->subject.kind)) {
        bl_json_put_text(arena, result, "correction", NULL);
        return;
    }
    put_corrections(arena, citation, state, result);
    /* Only a server that left a Correction out gives a row that says more than the entries. */
    if (verified->state != BL_STATE_ACTIVE && !bl_member_at(result, "correction"))
        bl_cite_warn(arena, result, state, "THIS RUN WAS %s", bl_state_alarm(state));
    if (!verified->state_known)
        bl_cite_warn(arena, result, "no-standing",
                     "no Standings entry covers this run, so the citation proves that it is logged "
                     "but not its rank or that it is not retracted; benchlog standings adds one");
}

bl_status bl_cite_check(bl_arena *arena, cJSON *citation, const bl_trust *trust,
                        const bl_logged *first, cJSON **result, bl_error *error) {
    bl_buf text = {0};
    bl_verified verified;
    bl_citation_write(&text, citation);
    BL_TRY(bl_verify(arena, bl_arena_adopt(arena, &text), "citation",
                     &(bl_verify_options){.trust = trust}, NULL, &verified, error));
    if (verified.format != BL_FORMAT_CITATION)
        return bl_fail(error, BL_NO, BL_E_CITATION, "this is not a citation");
    *result = bl_json_new(arena, cJSON_Object);
    put_subject(arena, &verified, *result);
    bl_json_put(*result, "origin", bl_json_new_text(arena, verified.checkpoint.origin));
    bl_vkey_format(&text, verified.assurance.key);
    bl_json_put_text(arena, *result, "key", bl_arena_adopt(arena, &text).data);
    bl_json_put_uint(arena, *result, "size", verified.checkpoint.tree.size);
    put_correctness(arena, citation, &verified.subject, *result);
    put_standing(arena, citation, &verified, *result);
    put_credit(arena, citation, &verified, first, *result);
    bl_json_put(*result, "citation", citation);
    return BL_OK;
}
