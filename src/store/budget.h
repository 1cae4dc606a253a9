/* A limit on the reading that one answer may do. Submitters choose how large entries are and what
 * shares their blocks, so a count of entries does not bound the cost of a list. */
#ifndef BL_STORE_BUDGET_H
#define BL_STORE_BUDGET_H

#include "store/store.h"

typedef struct {
    const bl_txn *txn;
    uint64_t end;
} bl_budget;

/* Allows about 40 ms of unpacking and parsing from now on. It counts bytes and not time, so the
 * same log gives the same pages. */
bl_budget bl_budget_start(const bl_txn *txn);

/* A list ends its page once this is true, but never before its first item. */
bool bl_budget_spent(const bl_budget *budget);

#endif
