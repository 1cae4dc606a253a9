/* Finding entries through the indexes. */
#ifndef BL_STORE_FIND_H
#define BL_STORE_FIND_H

#include "store/store.h"

/* Adds the entries in `range` that may be filed under `key`, ascending. Only the start of a key is
 * stored, so the caller confirms each. */
BL_MUST_USE bl_status bl_store_candidates(bl_txn *txn, bl_table table, const bl_hash *key,
                                          bl_range range, bl_numbers *indexes, bl_error *error);

/* The same, until there are `most`. */
BL_MUST_USE bl_status bl_store_first_candidates(bl_txn *txn, bl_table table, const bl_hash *key,
                                                bl_range range, size_t most, bl_numbers *indexes,
                                                bl_error *error);

/* The first entry in `range` with that digest or leaf hash, confirmed. */
BL_MUST_USE bl_status bl_store_find_digest(bl_txn *txn, const bl_hash *digest, bl_range range,
                                           bl_target *target, bl_error *error);
BL_MUST_USE bl_status bl_store_find_leaf(bl_txn *txn, const bl_hash *leaf, bl_range range,
                                         bl_target *target, bl_error *error);

/* Adds the entries in `range` whose digest starts with the first `bits` bits of `prefix`,
 * confirmed and in no order, until there are `most`. Not for a writer. */
BL_MUST_USE bl_status bl_store_find_prefix(bl_txn *txn, const bl_hash *prefix, unsigned bits,
                                           bl_range range, size_t most, bl_numbers *indexes,
                                           bl_error *error);

#endif
