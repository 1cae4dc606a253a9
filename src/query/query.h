/* Questions about one view of a log. Each answer is one JSON object in the caller's arena, and a
 * failure gives none.
 *
 * Answers list records as items. A member that does not apply is null, never absent.
 *
 *   item = {digest, index, kind, name, title,
 *           relabel}        whether an earlier entry has its digest; and for a run of either kind
 *          {state,          "active", "retracted" or "superseded"
 *           status,         the manifest's own word: "passed", "timeout"
 *           group,          equal for exactly the runs that it is compared with
 *           comparisonKey,  a serving run's cohort key; null without the manifests that it needs
 *           rank, of,       null for a run without a rank, and for every serving run
 *           unranked,       then the reason: "it was retracted"
 *           metric, statistic, unit, value,   the primary measurement, named for what it really is
 *           evidence,       "reported" or "reproducible"
 *           implementationLogged,   false if the level had to do without the implementation
 *           project, hardware, source, observedAt}
 *
 * A rank holds at the answer's `size`. */
#ifndef BL_QUERY_QUERY_H
#define BL_QUERY_QUERY_H

#include "query/ref.h"

/* An item, and
 *
 *   {origin, size, permalink, manifest,
 *    flaw,         why this version does not understand the entry, or null
 *    references,   by role, those of its references too: {digest, index, kind, manifest}, the last
 *                  three null if the log has no such record
 *    leader,       the digest of the first run of its group, if one has a rank
 *    attestations, corrections,   [{digest, index, manifest}], oldest first
 *    supersedes,   the same, for the Corrections that name it as the replacement
 *    relabels,     [{index, name, title}]: every entry with this digest, if there are several
 *    logged: {size,              of the first checkpoint that covers it
 *             time, submitter,   the log's unsigned word
 *             witnessed}}        a time that the witnesses of `trust` prove, or null
 *
 * `trust` may be NULL. */
BL_MUST_USE bl_status bl_query_show(bl_view *view, bl_arena *arena, const bl_logged *entry,
                                    const bl_trust *trust, cJSON **result, bl_error *error);

#define BL_CURVE_MAX 300

typedef struct {
    uint64_t offset, limit;
    const char *metric; /* orders serving runs: "ttft_ms" or "ttft_ms:p99"; NULL for the first */
    bool patient; /* without this a page of large entries ends early, as store/budget.h says */
} bl_group_page;

/* One page of the group of `run`, best first and the unranked last.
 *
 *   {size, group, comparisonKey,
 *    title,                     the workload's, or null
 *    metric, statistic, unit,   of the values
 *    metrics,                   the choices of a serving group: ["ttft_ms:p99"]
 *    count, ranked,             runs in the whole group, and those that have a place in its order
 *    descending,                true where a higher value is better
 *    curve,                     [{position, value}] of the order, thinned evenly to BL_CURVE_MAX
 *    offset, next,              where this page starts, and the next, or null
 *    run, results}              items, each with `position`, from 1, and `ratio`: its value over
 *                               the first's, or null
 *
 * BL_USAGE "metric" if the group has no such metric. */
BL_MUST_USE bl_status bl_query_group(bl_view *view, bl_arena *arena, const bl_logged *run,
                                     const bl_group_page *page, cJSON **result, bl_error *error);

/* Sets run `a` beside run `b`, or with `b` NULL beside the first of its group. `metric` is as
 * above.
 *
 *   {size, a, b,     items
 *    comparable,     whether they are in one group
 *    ratio,          a's value over b's; null unless they are comparable and have values
 *    better,         "a", "b" or "neither" (a tie); null unless both take part in the order
 *    differences}    [{field: "environment.hardware.product", a, b}]: what keeps them apart, with
 *                    null for a field that one lacks */
BL_MUST_USE bl_status bl_query_compare(bl_view *view, bl_arena *arena, const bl_logged *a,
                                       const bl_logged *b, const char *metric, cJSON **result,
                                       bl_error *error);

/* {digest, index, size, root, proof: [base64], checkpoint, text}; `text` is the .tlog-proof. */
BL_MUST_USE bl_status bl_query_prove(bl_view *view, bl_arena *arena, const bl_logged *entry,
                                     cJSON **result, bl_error *error);

/* The same answer, of a proof that came from elsewhere and has been checked. */
cJSON *bl_inclusion_answer(bl_arena *arena, const bl_record *record, uint64_t index,
                           const bl_proof *proof, const bl_checkpoint *head);

/* That the view's head extends the tree of size `from`:
 * {from, fromRoot, size, root, proof: [base64], checkpoint, text}; `text` is the proof as a file.
 */
BL_MUST_USE bl_status bl_query_consistency(bl_view *view, bl_arena *arena, uint64_t from,
                                           cJSON **result, bl_error *error);

#endif
