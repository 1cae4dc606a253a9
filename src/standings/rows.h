/* Rows in order of digest, as ranking-v1 has them, packed so that one can be proved without the
 * rest. The store keeps those of its latest Standings in BL_LIST_ROWS. */
#ifndef BL_STANDINGS_ROWS_H
#define BL_STANDINGS_ROWS_H

#include "record/rank.h"
#include "store/store.h"

/* Starts as {0}. */
typedef struct {
    bl_tree tree;  /* the entry's `count` and `root` */
    bool outdated; /* the latest policy gives some run another value, direction or rank */
    bl_buf directory, cells;
} bl_rows;

/* Replaces `rows` with those of the Standings entry at index `size`. */
BL_MUST_USE bl_status bl_rows_compute(bl_txn *txn, bl_policy policy, uint64_t size, bl_rows *rows,
                                      bl_error *error);

void bl_rows_free(bl_rows *rows);

/* Replaces the rows that the store keeps. */
BL_MUST_USE bl_status bl_rows_put(bl_txn *txn, const bl_rows *rows, bl_error *error);

/* The index of the Standings entry whose rows the store keeps, or UINT64_MAX. It is the latest,
 * except in a copy that has not been reindexed since. */
BL_MUST_USE bl_status bl_rows_kept(bl_txn *txn, uint64_t *size, bl_error *error);

/* Compares all that the store keeps with `rows`, those of the entry that bl_rows_kept names.
 * BL_NO "index" if they differ. */
BL_MUST_USE bl_status bl_rows_check(bl_txn *txn, const bl_rows *rows, bl_error *error);

/* Gives `run` its state and rank in `rows`, or if that is NULL in the rows that the store keeps,
 * with its row's position and proof. */
BL_MUST_USE bl_status bl_rows_prove(bl_txn *txn, const bl_rows *rows, bl_group_member *run,
                                    uint64_t *position, bl_proof *proof, bl_error *error);

/* Says that the stored rows, under any policy, are wrong. */
BL_MUST_USE bl_status bl_rows_fail(bl_status status, const char *code, bl_error *error);

#endif
