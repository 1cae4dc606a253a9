/* Finding entries. An index holds only the start of a key, so what it offers is confirmed. */
#include "store/find.h"

#include "store/derive.h"
#include "store/txn.h"

typedef struct {
    bl_numbers *indexes;
    size_t most;
} matches;

static bl_status collect(bl_key_search *search, uint64_t index, bl_error *error) {
    (void)error;
    const matches *found = search->context;
    *BL_PUSH(found->indexes) = index;
    search->done = found->indexes->count >= found->most;
    return BL_OK;
}

bl_status bl_store_first_candidates(bl_txn *txn, bl_table table, const bl_hash *key, bl_range range,
                                    size_t most, bl_numbers *indexes, bl_error *error) {
    matches found = {.indexes = indexes, .most = most};
    bl_key_search search = {.txn = txn,
                            .table = table,
                            .key = key,
                            .bits = BL_KEY_BITS,
                            .range = range,
                            .visit = collect,
                            .context = &found};
    return bl_index_search(&search, error);
}

bl_status bl_store_candidates(bl_txn *txn, bl_table table, const bl_hash *key, bl_range range,
                              bl_numbers *indexes, bl_error *error) {
    return bl_store_first_candidates(txn, table, key, range, SIZE_MAX, indexes, error);
}

static bl_status keep_first(bl_key_search *search, uint64_t index, bl_error *error) {
    bl_summary summary;
    BL_TRY(bl_store_summary(search->txn, index, &summary, error));
    bl_hash stored = summary.digest;
    if (search->table == BL_BY_LEAF)
        BL_TRY(bl_store_hashes(search->txn, 0, index, 1, &stored, error));
    search->done = bl_hash_equal(&stored, search->key);
    if (search->done)
        *(bl_target *)search->context =
            (bl_target){.found = true, .kind = summary.kind, .index = index};
    return BL_OK;
}

static bl_status find_first(bl_txn *txn, bl_table table, const bl_hash *key, bl_range range,
                            bl_target *target, bl_error *error) {
    bl_key_search search = {.txn = txn,
                            .table = table,
                            .key = key,
                            .bits = BL_KEY_BITS,
                            .range = range,
                            .visit = keep_first,
                            .context = target,
                            .done = false};
    *target = (bl_target){0};
    return range.from < range.to ? bl_index_search(&search, error) : BL_OK;
}

bl_status bl_store_find_digest(bl_txn *txn, const bl_hash *digest, bl_range range,
                               bl_target *target, bl_error *error) {
    return find_first(txn, BL_BY_DIGEST, digest, range, target, error);
}

bl_status bl_store_find_leaf(bl_txn *txn, const bl_hash *leaf, bl_range range, bl_target *target,
                             bl_error *error) {
    return find_first(txn, BL_BY_LEAF, leaf, range, target, error);
}

static bool starts_alike(const bl_hash *a, const bl_hash *b, unsigned bits) {
    size_t whole = bits / 8;
    return memcmp(a, b, whole) == 0 &&
           (bits % 8 == 0 || (a->bytes[whole] ^ b->bytes[whole]) >> (8 - bits % 8) == 0);
}

static bl_status keep_match(bl_key_search *search, uint64_t index, bl_error *error) {
    const matches *found = search->context;
    bl_summary summary;
    BL_TRY(bl_store_summary(search->txn, index, &summary, error));
    if (starts_alike(&summary.digest, search->key, search->bits))
        *BL_PUSH(found->indexes) = index;
    search->done = found->indexes->count >= found->most;
    return BL_OK;
}

bl_status bl_store_find_prefix(bl_txn *txn, const bl_hash *prefix, unsigned bits, bl_range range,
                               size_t most, bl_numbers *indexes, bl_error *error) {
    matches found = {.indexes = indexes, .most = most};
    bl_key_search search = {.txn = txn,
                            .table = BL_BY_DIGEST,
                            .key = prefix,
                            .bits = bits,
                            .range = range,
                            .visit = keep_match,
                            .context = &found,
                            .done = false};
    return bl_index_search(&search, error);
}
