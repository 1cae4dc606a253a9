#include "standings/ranker.h"

#include "standings/index_rows.h"
#include "standings/rows.h"
#include "store/facts.h"
#include "store/list.h"

struct bl_ranker {
    bl_txn *txn;
    bool use_stored;
    bl_policy policy; /* and size, of the last move */
    uint64_t size;

    bl_rows by_digest;
    bool computed; /* else the store's own serve */

    bl_row_tree *by_index; /* NULL until it is needed */
    uint64_t by_index_size;
};

bl_ranker *bl_ranker_new(bl_txn *txn, bool use_stored) {
    bl_ranker *ranker = bl_alloc(1, sizeof *ranker);
    *ranker = (bl_ranker){.txn = txn, .use_stored = use_stored};
    return ranker;
}

void bl_ranker_free(bl_ranker *ranker) {
    if (!ranker)
        return;
    bl_rows_free(&ranker->by_digest);
    bl_row_tree_close(ranker->by_index);
    free(ranker);
}

bl_status bl_ranker_stored(bl_txn *txn, bl_policy policy, uint64_t *size, bl_error *error) {
    return bl_policy_by_index(policy) ? bl_row_tree_stored(txn, size, error)
                                      : bl_rows_kept(txn, size, error);
}

static bl_status move_by_digest(bl_ranker *ranker, bl_tree *rows, bl_error *error) {
    uint64_t stored = UINT64_MAX;
    if (ranker->use_stored && !rows)
        BL_TRY(bl_rows_kept(ranker->txn, &stored, error));
    ranker->computed = stored != ranker->size;
    if (ranker->computed)
        BL_TRY(
            bl_rows_compute(ranker->txn, ranker->policy, ranker->size, &ranker->by_digest, error));
    if (rows)
        *rows = ranker->by_digest.tree;
    return BL_OK;
}

static bl_status move_by_index(bl_ranker *ranker, bl_tree *rows, bl_error *error) {
    bl_rows_free(&ranker->by_digest);
    if (!ranker->by_index)
        BL_TRY(bl_row_tree_open(ranker->txn, ranker->use_stored, &ranker->by_index,
                                &ranker->by_index_size, error));
    BL_TRY(bl_index_rows_move(ranker->txn, ranker->by_index, ranker->policy, ranker->by_index_size,
                              ranker->size, error));
    ranker->by_index_size = ranker->size;
    return rows ? bl_row_tree_root(ranker->by_index, rows, error) : BL_OK;
}

bl_status bl_ranker_move(bl_ranker *ranker, bl_policy policy, uint64_t size, bl_tree *rows,
                         bl_error *error) {
    ranker->policy = policy;
    ranker->size = size;
    return bl_policy_by_index(policy) ? move_by_index(ranker, rows, error)
                                      : move_by_digest(ranker, rows, error);
}

bool bl_ranker_outdated(const bl_ranker *ranker) {
    return ranker->by_digest.outdated;
}

bl_status bl_ranker_prove(bl_ranker *ranker, uint64_t first, bl_row_proof *row, bl_error *error) {
    bl_summary summary;
    bl_facts facts;
    BL_TRY(bl_store_facts(ranker->txn, first, &summary, &facts, NULL, error));
    row->run = bl_group_member_from(ranker->policy, &facts.run, &summary.digest, first);
    if (bl_policy_by_index(ranker->policy))
        return bl_index_rows_prove(ranker->by_index, &row->run, &row->index, &row->proof, error);
    return bl_rows_prove(ranker->txn, ranker->computed ? &ranker->by_digest : NULL, &row->run,
                         &row->index, &row->proof, error);
}

bl_status bl_ranker_check(bl_ranker *ranker, bl_error *error) {
    bool same = false;
    if (!bl_policy_by_index(ranker->policy))
        return bl_rows_check(ranker->txn, &ranker->by_digest, error);
    BL_TRY(bl_row_tree_compare(ranker->by_index, &same, error));
    return same ? BL_OK : bl_rows_fail(BL_NO, BL_E_INDEX, error);
}

bl_status bl_ranker_save(bl_ranker *ranker, bl_error *error) {
    if (!bl_policy_by_index(ranker->policy))
        return bl_rows_put(ranker->txn, &ranker->by_digest, error);
    BL_TRY(bl_list_truncate(ranker->txn, BL_LIST_ROWS, 0, error));
    return bl_row_tree_save(ranker->by_index, ranker->size, error);
}
