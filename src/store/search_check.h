/* Comparing the search index with the entries. For the store's own files. */
#ifndef BL_STORE_SEARCH_CHECK_H
#define BL_STORE_SEARCH_CHECK_H

#include "store/store.h"

typedef struct bl_search_check bl_search_check;

bl_search_check *bl_search_check_new(bl_txn *txn);
void bl_search_check_free(bl_search_check *check);

/* Takes each entry of the log in order. Blocks are compared on all cores, so a fault may show only
 * at a later call, and at the latest with the last entry. BL_NO "index" for one. */
BL_MUST_USE bl_status bl_search_check_add(bl_search_check *check, const bl_derived *derived,
                                          bl_error *error);

#endif
