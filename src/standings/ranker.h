/* The rows of Standings entries under any policy: for the log that makes one, the citation that
 * proves a row, and the auditor who checks them all. It reads the store's facts and indexes, so an
 * auditor checks those first. */
#ifndef BL_STANDINGS_RANKER_H
#define BL_STANDINGS_RANKER_H

#include "record/rank.h"
#include "store/store.h"

/* After a failure only bl_ranker_free is left. */
typedef struct bl_ranker bl_ranker;

/* With `use_stored` it starts from the rows that the store keeps, and else from the entries alone.
 */
bl_ranker *bl_ranker_new(bl_txn *txn, bool use_stored);
void bl_ranker_free(bl_ranker *ranker);

/* Turns to the rows of a Standings entry at index `size`, earlier or later than the last. Under
 * ranking-v2 that costs what differs between the two; under ranking-v1, what the log holds. `rows`
 * becomes their count and root; leave it NULL if only proofs are wanted. */
BL_MUST_USE bl_status bl_ranker_move(bl_ranker *ranker, bl_policy policy, uint64_t size,
                                     bl_tree *rows, bl_error *error);

/* After a move with `rows`: whether the latest policy gives some run another value, direction or
 * rank. */
bool bl_ranker_outdated(const bl_ranker *ranker);

/* A run's row, for bl_standings_row, and where it is. */
typedef struct {
    bl_group_member run;
    uint64_t index;
    bl_proof proof;
} bl_row_proof;

/* `first` is the first entry of a run, and below the size moved to. */
BL_MUST_USE bl_status bl_ranker_prove(bl_ranker *ranker, uint64_t first, bl_row_proof *row,
                                      bl_error *error);

/* The index of the Standings entry whose rows the store keeps for a policy, or UINT64_MAX. It is
 * the latest, except in a copy that has not been reindexed since. */
BL_MUST_USE bl_status bl_ranker_stored(bl_txn *txn, bl_policy policy, uint64_t *size,
                                       bl_error *error);

/* For a ranker without `use_stored` that has moved to that entry: compares all that the store keeps
 * with its own rows. BL_NO "index" if they differ. */
BL_MUST_USE bl_status bl_ranker_check(bl_ranker *ranker, bl_error *error);

/* After a move with `rows`: makes the store keep them. Then only bl_ranker_free is left. */
BL_MUST_USE bl_status bl_ranker_save(bl_ranker *ranker, bl_error *error);

#endif
