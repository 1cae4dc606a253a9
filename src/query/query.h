/* Questions about one snapshot of a log. Each answer is one JSON object in the caller's arena, and
 * a failure gives none.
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
 *           position, tied, likewise: its place in the order, and how many runs have its rank
 *           unranked,       then the reason: "it was retracted"
 *           metric, statistic, unit, value,   the primary measurement, named for what it really is
 *           descending,     true where a higher value is better
 *           evidence,       "reported" or "reproducible"
 *           implementationLogged,   false if the level had to do without the implementation
 *           correctnessChecked,     false if its workload's comparator is not_asserted; null if
 *                                   that is not logged, and for a serving run
 *           project, hardware, source, observedAt}
 *
 * A rank holds at the answer's `size`. */
#ifndef BL_QUERY_QUERY_H
#define BL_QUERY_QUERY_H

#include "query/ref.h"

#endif
