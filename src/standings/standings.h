/* Standings entries: finding the latest, and appending the next. */
#ifndef BL_STANDINGS_STANDINGS_H
#define BL_STANDINGS_STANDINGS_H

#include "log/signer.h"
#include "standings/rows.h"

/* Computes the rows of the Standings entry at index `size` from the entries before it. */
BL_MUST_USE bl_status bl_standings_compute(bl_txn *txn, uint64_t size, bl_rows *rows,
                                           bl_error *error);

/* The snapshot's latest Standings under the policy that this version knows, or NULL. */
BL_MUST_USE bl_status bl_standings_latest(bl_snapshot *snapshot, bl_arena *arena,
                                          const bl_logged **latest, bl_error *error);

/* The log's latest Standings, once the change below has been applied. */
typedef struct {
    bool added;     /* false if no row had changed */
    uint64_t index; /* UINT64_MAX where there is no run, and so no entry */
    bl_hash digest;
    bl_tree rows;
} bl_standings;

/* For bl_log_write: appends a Standings entry and keeps its rows, unless no row has changed. */
bl_change bl_standings_change(bl_standings *standings);

/* {added, index, digest, count, rowsRoot} */
cJSON *bl_standings_json(bl_arena *arena, const bl_standings *standings);

/* Makes the store keep the rows of its latest Standings, reading the whole log unless it does
 * already. For a write transaction that copied or rebuilt entries. */
BL_MUST_USE bl_status bl_standings_reindex(bl_txn *txn, bl_error *error);

#endif
