/* The log's database: entries, their tree and indexes, and a few small lists, in LMDB.
 *
 * It holds bytes and knows no rules. Damage that it notices is BL_TROUBLE "damaged". */
#ifndef BL_STORE_STORE_H
#define BL_STORE_STORE_H

#include "record/remark.h"
#include "record/score.h"
#include "tlog/merkle.h"

/* Never carry one across fork. Threads may share it; so do all opens of one folder in a process. */
typedef struct bl_store bl_store;

/* One snapshot, or the one writer. For one thread at a time; a writer stays on its thread. */
typedef struct bl_txn bl_txn;

typedef enum { BL_STORE_READ, BL_STORE_WRITE, BL_STORE_CREATE } bl_store_mode;

/* BL_TROUBLE "no-log" if the folder holds none. To create one, hold the lock on the folder. */
BL_MUST_USE bl_status bl_store_open(const char *folder, bl_store_mode mode, bl_store **store,
                                    bl_error *error);
void bl_store_close(bl_store *store);

/* BL_TROUBLE "newer-format" for a store that a later version wrote. */
BL_MUST_USE bl_status bl_txn_open(bl_store *store, bool write, bl_txn **txn, bl_error *error);

/* Durable on BL_OK. Either way only bl_txn_close is left. */
BL_MUST_USE bl_status bl_txn_commit(bl_txn *txn, bl_error *error);

/* Drops what was not committed. */
void bl_txn_close(bl_txn *txn);

/* Entries. Reads see the transaction's own appends. */

uint64_t bl_store_size(const bl_txn *txn);

/* `entry` is good until the transaction's next entry is read or appended. */
BL_MUST_USE bl_status bl_store_entry(bl_txn *txn, uint64_t index, bl_slice *entry, bl_error *error);

/* Adds zstd frames that hold entries [from, to) as an entry bundle, straight from storage. Both
 * ends must be multiples of 32. */
BL_MUST_USE bl_status bl_store_packed(bl_txn *txn, uint64_t from, uint64_t to, bl_buf *frames,
                                      bl_error *error);

/* Consecutive entries, as a scan hands them out. */
typedef struct {
    uint64_t first;
    size_t count;
    const bl_slice *entries;
    const bl_hash *leaves; /* hashed from the entries just now */
    void *scratch;         /* the scanner's own; zeroed at first, then used again for later spans */
} bl_span;

#define BL_SPAN_SIZE 512 /* spans end at multiples of this, and at the end of the scan */

typedef struct {
    size_t scratch_size;
    /* On any thread, so without the transaction. May be NULL. */
    bl_status (*work)(void *context, const bl_span *span, bl_error *error);
    /* On the caller's thread, in order. An error ends the scan. */
    bl_status (*finish)(void *context, const bl_span *span, bl_error *error);
    /* May be NULL. */
    void (*release)(void *scratch);
} bl_scanner;

/* Visits entries [from, to) on all cores. */
BL_MUST_USE bl_status bl_store_scan(bl_txn *txn, uint64_t from, uint64_t to,
                                    const bl_scanner *scanner, void *context, bl_error *error);

/* What is derived from entries. */

/* The indexes. Stores keep these numbers. */
typedef enum {
    BL_BY_LEAF,
    BL_BY_DIGEST,
    BL_BY_NAME,    /* SHA-256 of the name, and of the external id */
    BL_BY_GROUP,   /* a run's group */
    BL_BY_SUBJECT, /* the digest of a remark's subject, and of its replacement */
    BL_BY_KIND,    /* bl_kind_key, for Corrections and Standings only */
} bl_table;

bl_hash bl_kind_key(bl_kind kind);

#define BL_KEYS_MAX 7

/* By the entry's kind; all zero for the others. store/facts.h reads them. */
typedef union {
    bl_score run;
    bl_remark_facts remark;
} bl_facts;

/* All that is stored about an entry beside its bytes. */
typedef struct {
    bl_hash leaf, digest;
    uint64_t keys[BL_KEYS_MAX];
    bl_facts facts;
    uint64_t measurements; /* a hash of a serving run's */
    uint8_t kind, key_count;
} bl_derived;

bl_derived bl_derive(const bl_record *record);

/* A scanner's `work`, for a scratch of BL_SPAN_SIZE bl_derived. */
BL_MUST_USE bl_status bl_derive_span(void *context, const bl_span *span, bl_error *error);

BL_MUST_USE bl_status bl_store_append(bl_txn *txn, bl_slice entry, const bl_derived *derived,
                                      bl_error *error);

/* An entry's digest and kind, without reading it. A foreign entry's digest is all zero. */
typedef struct {
    bl_hash digest;
    bl_kind kind;
} bl_summary;

BL_MUST_USE bl_status bl_store_summary(bl_txn *txn, uint64_t index, bl_summary *summary,
                                       bl_error *error);

/* Reads the stored tree for as long as the transaction is open. */
bl_hash_reader bl_store_tree(bl_txn *txn);

/* Consecutive stored nodes of a level that is a multiple of 4. The leaves are level 0. */
BL_MUST_USE bl_status bl_store_hashes(bl_txn *txn, unsigned level, uint64_t first, size_t count,
                                      bl_hash *hashes, bl_error *error);

/* Discards all that is derived, Standings rows included, and derives the rest again. */
BL_MUST_USE bl_status bl_store_rederive(bl_txn *txn, bl_error *error);

/* Entries [from, to). */
typedef struct {
    uint64_t from, to;
} bl_range;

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

/* Compares every stored node, summary, fact and index with what the entries give. Feed it each of
 * the store's entries in order, then finish. A mismatch is BL_NO "index" or "tree", and names the
 * entry. With `tree_only` it reads just the leaf of each bl_derived. */
typedef struct bl_checker bl_checker;
bl_checker *bl_checker_new(bl_txn *txn, bool tree_only);
BL_MUST_USE bl_status bl_checker_add(bl_checker *checker, const bl_derived *derived,
                                     bl_error *error);
BL_MUST_USE bl_status bl_checker_finish(bl_checker *checker, bl_error *error);
void bl_checker_free(bl_checker *checker);

/* Lists: checksummed values under ascending numbers. Stores keep these numbers. */
typedef enum {
    BL_LIST_BLOCKS,   /* the store's own: compressed entries, by first index */
    BL_LIST_SETTINGS, /* one value */
    BL_LIST_HEADS,    /* signed checkpoints, by size */
    BL_LIST_ARRIVALS, /* who added entries and when, by first index */
    BL_LIST_ROWS,     /* derived: the rows of the latest Standings, in chunks */
    BL_LIST_COUNT
} bl_list;

uint64_t bl_list_count(const bl_txn *txn, bl_list list);

/* Replaces `value` with the one at `position`. `value` may be NULL. */
BL_MUST_USE bl_status bl_list_get(bl_txn *txn, bl_list list, uint64_t position, uint64_t *number,
                                  bl_buf *value, bl_error *error);

/* Counts the values whose numbers are `number` or lower. */
BL_MUST_USE bl_status bl_list_search(bl_txn *txn, bl_list list, uint64_t number, uint64_t *count,
                                     bl_error *error);

/* Appends, first dropping every value whose number is `number` or higher. */
BL_MUST_USE bl_status bl_list_put(bl_txn *txn, bl_list list, uint64_t number, bl_slice value,
                                  bl_error *error);

/* Keeps the first `count` values. */
BL_MUST_USE bl_status bl_list_truncate(bl_txn *txn, bl_list list, uint64_t count, bl_error *error);

#endif
