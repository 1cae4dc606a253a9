/* Standings entries: finding the latest, and appending the next. */
#ifndef BL_STANDINGS_STANDINGS_H
#define BL_STANDINGS_STANDINGS_H

#include "log/signer.h"
#include "standings/ranker.h"

/* The snapshot's latest Standings under a policy that this version knows, or NULL. */
BL_MUST_USE bl_status bl_standings_latest(bl_snapshot *snapshot, bl_arena *arena,
                                          const bl_logged **latest, bl_error *error);

/* The log's latest Standings. */
typedef struct {
    bool added;     /* false if no row had changed */
    uint64_t index; /* UINT64_MAX where there is no run, and so no entry */
    bl_hash digest;
    bl_policy policy;
    bl_tree rows;
} bl_standings;

/* Appends a Standings entry and stores its rows, unless neither a row nor the policy has changed.
 * The transaction may hold other appends. `*unchanged` says that this wrote nothing. Once the log
 * is on ranking-v2, the cost follows what has changed.
 *
 * The policy is ranking-v1 only while the log has no later one, `asked` is NULL or names it, and it
 * ranks every run as the latest does. BL_NO "policy" if it is asked for and cannot be used. */
BL_MUST_USE bl_status bl_standings_append(bl_txn *txn, const bl_policy *asked,
                                          bl_standings *standings, bool *unchanged,
                                          bl_error *error);

/* The same for bl_log_write, with no policy asked for. */
bl_change bl_standings_change(bl_standings *standings);

/* {added, index, digest, policy, count, rowsRoot} */
cJSON *bl_standings_json(bl_arena *arena, const bl_standings *standings);

/* Makes the store keep the rows of its latest Standings. For a write transaction that copied or
 * rebuilt entries. */
BL_MUST_USE bl_status bl_standings_reindex(bl_txn *txn, bl_error *error);

#endif
