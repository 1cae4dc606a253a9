/* The runs whose rows can differ between two sizes of a log: the members of every group that gained
 * a run or a Correction between them. From size 0, that is every run. */
#ifndef BL_STANDINGS_CHANGES_H
#define BL_STANDINGS_CHANGES_H

#include "record/rank.h"
#include "store/store.h"

/* Starts as {0}. The runs are cut into batches of whole groups, which bounds memory. */
typedef struct {
    uint64_t size;   /* at which they are ranked */
    bl_numbers runs; /* their first entries */
    bl_numbers ends; /* of the batches, in `runs` */
} bl_changes;

typedef BL_VECTOR(bl_group_member) bl_group_members;

/* Finds them as they are at size `to`, which may be below `from`. Free them on failure too. */
BL_MUST_USE bl_status bl_changes_find(bl_txn *txn, uint64_t from, uint64_t to, bl_changes *changes,
                                      bl_error *error);
void bl_changes_free(bl_changes *changes);

/* Replaces `runs` with those of one batch, as bl_rank leaves them. */
BL_MUST_USE bl_status bl_changes_rank(bl_txn *txn, const bl_changes *changes, size_t batch,
                                      bl_policy policy, bl_group_members *runs, bl_error *error);

#endif
