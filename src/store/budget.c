#include "store/budget.h"

#include "store/txn.h"

/* In bytes unpacked, each of which takes about a nanosecond. */
#define ALLOWANCE 40000000
#define PARSE_COST 24 /* of one byte, in the densest JSON */

static uint64_t work_done(const bl_txn *txn) {
    return txn->blocks.bytes_unpacked + PARSE_COST * txn->blocks.bytes_read;
}

bl_budget bl_budget_start(const bl_txn *txn) {
    return (bl_budget){.txn = txn, .end = work_done(txn) + ALLOWANCE};
}

bool bl_budget_spent(const bl_budget *budget) {
    return work_done(budget->txn) >= budget->end;
}
