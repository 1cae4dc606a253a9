/* Rows are cut into chunks, each a subtree of their tree. The list holds the directory and then
 * the chunks, so a proof reads two values.
 *
 *   directory = version (1), the entry's index (8), then for each chunk its first digest and root
 *   chunk     = for each row: index (8), rank (4), of (4), state (1), leaf hash
 *
 * The rest of a row is in the run's own entry. */
#include "standings/rows.h"

#include "standings/changes.h"
#include "store/list.h"

#define VERSION 1
#define CHUNK_ROWS 512
#define CELL_SIZE ((size_t)17 + BL_HASH_SIZE)
#define CHUNK_SIZE (CHUNK_ROWS * CELL_SIZE)

/* Until they are sorted, each cell follows its run's digest. */
#define KEYED_SIZE (BL_HASH_SIZE + CELL_SIZE)

static void add_cells(bl_rows *rows, const bl_group_member *runs, size_t count) {
    bl_arena arena = {0};
    bl_buf row = {0};
    for (size_t i = 0; i < count; i++) {
        bl_hash leaf = bl_standings_leaf(&runs[i], &arena, &row);
        bl_buf_add(&rows->cells, bl_hash_slice(&runs[i].digest));
        bl_buf_add_uint(&rows->cells, runs[i].index, 8);
        bl_buf_add_uint(&rows->cells, runs[i].rank, 4);
        bl_buf_add_uint(&rows->cells, runs[i].of, 4);
        bl_buf_add_uint(&rows->cells, runs[i].state, 1);
        bl_buf_add(&rows->cells, bl_hash_slice(&leaf));
    }
    bl_buf_free(&row);
    bl_arena_free(&arena);
}

static int compare_digests(const void *first, const void *second) {
    return memcmp(first, second, BL_HASH_SIZE);
}

/* Lists a chunk in the directory, and moves its cells down over the digests. */
static bl_hash pack_chunk(bl_rows *rows, size_t first, size_t count) {
    bl_hash leaves[CHUNK_ROWS];
    char *cells = rows->cells.data;
    bl_buf_add(&rows->directory,
               bl_slice_part(bl_buf_slice(&rows->cells), first * KEYED_SIZE, BL_HASH_SIZE));
    for (size_t i = first; i < first + count; i++) {
        memcpy(&leaves[i - first], &cells[(i + 1) * KEYED_SIZE - BL_HASH_SIZE], BL_HASH_SIZE);
        memmove(&cells[i * CELL_SIZE], &cells[i * KEYED_SIZE + BL_HASH_SIZE], CELL_SIZE);
    }
    bl_hash root = bl_root_of(leaves, count);
    bl_buf_add(&rows->directory, bl_hash_slice(&root));
    return root;
}

static void pack(bl_rows *rows, uint64_t size) {
    bl_hashes roots = {0};
    size_t count = rows->cells.size / KEYED_SIZE;
    if (count > 1)
        qsort(rows->cells.data, count, KEYED_SIZE, compare_digests);
    bl_buf_add_uint(&rows->directory, VERSION, 1);
    bl_buf_add_uint(&rows->directory, size, 8);
    for (size_t first = 0; first < count; first += CHUNK_ROWS)
        *BL_PUSH(&roots) = pack_chunk(rows, first, BL_MIN(count - first, CHUNK_ROWS));
    bl_buf_truncate(&rows->cells, count * CELL_SIZE);
    rows->tree = (bl_tree){.size = count, .root = bl_root_of(roots.items, roots.count)};
    free(roots.items);
}

static int compare_indexes(const void *first, const void *second) {
    const bl_group_member *a = first, *b = second;
    return (a->index > b->index) - (a->index < b->index);
}

/* Whether the latest policy gives any of a batch's `runs` another value, direction or rank.
 * With the same values, only intervals can change a rank. */
static bl_status check_outdated(bl_txn *txn, const bl_changes *changes, size_t batch,
                                bl_group_members *runs, bool *outdated, bl_error *error) {
    bool intervals = false;
    for (size_t i = 0; i < runs->count; i++) {
        *outdated |= runs->items[i].rank > 0 && runs->items[i].misranked;
        intervals |= runs->items[i].has_interval;
    }
    if (*outdated || !intervals)
        return BL_OK;
    bl_group_members latest = {0};
    bl_status status = bl_changes_rank(txn, changes, batch, BL_POLICY_LATEST, &latest, error);
    if (status == BL_OK) {
        qsort(runs->items, runs->count, sizeof *runs->items, compare_indexes);
        qsort(latest.items, latest.count, sizeof *latest.items, compare_indexes);
        for (size_t i = 0; i < runs->count; i++)
            *outdated |= runs->items[i].rank != latest.items[i].rank;
    }
    free(latest.items);
    return status;
}

bl_status bl_rows_compute(bl_txn *txn, bl_policy policy, uint64_t size, bl_rows *rows,
                          bl_error *error) {
    bl_changes all;
    bl_group_members runs = {0};
    bl_rows_free(rows);
    bl_status status = bl_changes_find(txn, 0, size, &all, error);
    for (size_t batch = 0; status == BL_OK && batch < all.ends.count; batch++) {
        status = bl_changes_rank(txn, &all, batch, policy, &runs, error);
        add_cells(rows, runs.items, runs.count);
        if (status == BL_OK)
            status = check_outdated(txn, &all, batch, &runs, &rows->outdated, error);
    }
    bl_changes_free(&all);
    free(runs.items);
    pack(rows, size);
    return status;
}

void bl_rows_free(bl_rows *rows) {
    bl_buf_free(&rows->directory);
    bl_buf_free(&rows->cells);
    *rows = (bl_rows){0};
}

static uint64_t value_count(const bl_rows *rows) {
    return 1 + (rows->tree.size + CHUNK_ROWS - 1) / CHUNK_ROWS;
}

static bl_slice value_at(const bl_rows *rows, uint64_t position) {
    if (position == 0)
        return bl_buf_slice(&rows->directory);
    return bl_slice_part(bl_buf_slice(&rows->cells), (position - 1) * CHUNK_SIZE, CHUNK_SIZE);
}

/* From `rows`, or if that is NULL from the store, by way of `held`. */
static bl_status read_value(bl_txn *txn, const bl_rows *rows, uint64_t position, bl_buf *held,
                            bl_slice *value, bl_error *error) {
    uint64_t number = 0;
    if (!rows)
        BL_TRY(bl_list_get(txn, BL_LIST_ROWS, position, &number, held, error));
    *value = rows ? value_at(rows, position) : bl_buf_slice(held);
    return BL_OK;
}

bl_status bl_rows_put(bl_txn *txn, const bl_rows *rows, bl_error *error) {
    for (uint64_t i = 0; i < value_count(rows); i++)
        BL_TRY(bl_list_put(txn, BL_LIST_ROWS, i, value_at(rows, i), error));
    return BL_OK;
}

/* Rows in a later version's form count as absent: they can always be computed again. */
static uint64_t take_size(bl_slice *directory) {
    uint64_t version = 0, size = 0;
    bool known = bl_take_uint(directory, 1, &version) && version == VERSION &&
                 bl_take_uint(directory, 8, &size);
    return known ? size : UINT64_MAX;
}

bl_status bl_rows_kept(bl_txn *txn, uint64_t *size, bl_error *error) {
    bl_buf held = {0};
    bl_slice directory = {"", 0};
    bl_status status = BL_OK;
    if (bl_list_count(txn, BL_LIST_ROWS))
        status = read_value(txn, NULL, 0, &held, &directory, error);
    *size = take_size(&directory);
    bl_buf_free(&held);
    return status;
}

bl_status bl_rows_fail(bl_status status, const char *code, bl_error *error) {
    return bl_fail(error, status, code,
                   "the stored rows of the latest Standings are not those that the entries give; "
                   "run benchlog reindex");
}

bl_status bl_rows_check(bl_txn *txn, const bl_rows *rows, bl_error *error) {
    bl_buf held = {0};
    bl_status status = BL_OK;
    bool same = bl_list_count(txn, BL_LIST_ROWS) == value_count(rows);
    for (uint64_t i = 0; status == BL_OK && same && i < value_count(rows); i++) {
        bl_slice value;
        status = read_value(txn, NULL, i, &held, &value, error);
        same = status != BL_OK || bl_slice_equal(value, value_at(rows, i));
    }
    bl_buf_free(&held);
    return same ? status : bl_rows_fail(BL_NO, BL_E_INDEX, error);
}

static bl_status read_subtree(void *context, unsigned level, uint64_t index, bl_hash *hash,
                              bl_error *error) {
    (void)error;
    const bl_hashes *hashes = context;
    *hash = bl_root_of(&hashes->items[index << level], (size_t)1 << level);
    return BL_OK;
}

/* Lists the chunks' roots, and gives the position of the chunk where `digest` belongs. */
static uint64_t find_chunk(bl_slice directory, const bl_hash *digest, bl_hashes *roots) {
    uint64_t chunk = UINT64_MAX;
    bl_hash first, root;
    (void)take_size(&directory);
    while (bl_take_hash(&directory, &first) && bl_take_hash(&directory, &root)) {
        if (memcmp(&first, digest, sizeof first) <= 0)
            chunk = roots->count;
        *BL_PUSH(roots) = root;
    }
    return chunk;
}

/* Lists the chunk's leaves, and gives the position of the run's row, which it copies. */
static uint64_t find_row(bl_slice chunk, bl_group_member *run, bl_hashes *leaves) {
    uint64_t row = UINT64_MAX, index = 0, rank = 0, of = 0, state = 0;
    bl_hash leaf;
    while (bl_take_uint(&chunk, 8, &index) && bl_take_uint(&chunk, 4, &rank) &&
           bl_take_uint(&chunk, 4, &of) && bl_take_uint(&chunk, 1, &state) &&
           bl_take_hash(&chunk, &leaf)) {
        if (index == run->index && state <= BL_STATE_RETRACTED) {
            row = leaves->count;
            run->rank = (uint32_t)rank;
            run->of = (uint32_t)of;
            run->state = (bl_state)state;
        }
        *BL_PUSH(leaves) = leaf;
    }
    return row;
}

/* Extends `proof` by the path from one of `hashes` to their root. */
static bl_status add_path(bl_hashes *hashes, uint64_t position, bl_proof *proof, bl_error *error) {
    bl_proof path;
    if (position >= hashes->count)
        return bl_rows_fail(BL_TROUBLE, BL_E_DAMAGED, error);
    BL_TRY(bl_inclusion_prove((bl_hash_reader){read_subtree, hashes}, hashes->count, position,
                              &path, error));
    for (size_t i = 0; i < path.count && proof->count < BL_PROOF_MAX; i++)
        proof->hashes[proof->count++] = path.hashes[i];
    return BL_OK;
}

bl_status bl_rows_prove(bl_txn *txn, const bl_rows *rows, bl_group_member *run, uint64_t *position,
                        bl_proof *proof, bl_error *error) {
    bl_buf held = {0};
    bl_hashes roots = {0}, leaves = {0};
    bl_slice directory = {"", 0}, cells = {"", 0};
    bl_status status = read_value(txn, rows, 0, &held, &directory, error);
    uint64_t chunk = find_chunk(directory, &run->digest, &roots);
    if (status == BL_OK && chunk < roots.count)
        status = read_value(txn, rows, 1 + chunk, &held, &cells, error);
    uint64_t row = find_row(cells, run, &leaves);
    *position = chunk * CHUNK_ROWS + row;
    proof->count = 0;
    if (status == BL_OK)
        status = add_path(&leaves, row, proof, error);
    if (status == BL_OK)
        status = add_path(&roots, chunk, proof, error);
    free(roots.items);
    free(leaves.items);
    bl_buf_free(&held);
    return status;
}
