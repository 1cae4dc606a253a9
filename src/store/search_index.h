/* The search index: every entry's links and terms (record/terms.h), in blocks of BL_SPAN_SIZE.
 *
 * Like the facts, it covers the log's first entries. The rest are parsed by each reader, until the
 * next commit stores them. */
#ifndef BL_STORE_SEARCH_INDEX_H
#define BL_STORE_SEARCH_INDEX_H

#include "store/scan.h"

typedef struct bl_search_index bl_search_index;

/* For the first `size` entries. It must not outlive the transaction. */
BL_MUST_USE bl_status bl_search_index_open(bl_txn *txn, uint64_t size, bl_search_index **index,
                                           bl_error *error);
void bl_search_index_close(bl_search_index *index);

/* The links of an entry, good until the next call. Reading in order is quick. */
BL_MUST_USE bl_status bl_search_index_links(bl_search_index *index, uint64_t entry,
                                            const bl_links **links, bl_error *error);

/* The terms of the block that starts at entry `first`, good until the next call. They may go on
 * past the index's size. */
BL_MUST_USE bl_status bl_search_index_terms(bl_search_index *index, uint64_t first, bl_slice *terms,
                                            bl_error *error);

/* For the store's own files. */

/* Stores those of entry `number`, if they are the next. */
BL_MUST_USE bl_status bl_search_index_add(bl_txn *txn, uint64_t number, bl_slice entry,
                                          const bl_derived *derived, bl_error *error);

/* How many entries have theirs stored. */
uint64_t bl_search_index_stored(const bl_txn *txn);

/* Whether an entry has these links and terms. Call it for each entry of the index in order. */
BL_MUST_USE bl_status bl_search_index_compare(bl_search_index *index, uint64_t entry,
                                              const bl_derived *derived, bool *same,
                                              bl_error *error);

#endif
