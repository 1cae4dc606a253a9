/* Rows are cut into chunks, each a subtree of their tree. The list holds the directory and then
 * the chunks, so a proof reads two values.
 *
 *   directory = version (1), the entry's index (8), then for each chunk its first digest and root
 *   chunk     = for each row: index (8), rank (4), of (4), state (1), leaf hash
 *
 * The rest of a row is in the run's own entry. */
#include "standings/rows.h"

#include "store/list.h"
#include "json/write.h"

#define VERSION 1
#define CHUNK_ROWS 512
#define CELL_SIZE ((size_t)17 + BL_HASH_SIZE)
#define CHUNK_SIZE (CHUNK_ROWS * CELL_SIZE)

static void pack_chunk(bl_rows *rows, const bl_group_member *runs, size_t count, bl_hash *root) {
    bl_hash leaves[CHUNK_ROWS];
    bl_arena arena = {0};
    bl_buf row = {0};
    for (size_t i = 0; i < count; i++) {
        bl_arena_reset(&arena);
        bl_buf_truncate(&row, 0);
        bl_json_write_canonical(&row, bl_standings_row(&arena, &runs[i]));
        leaves[i] = bl_leaf_hash(bl_buf_slice(&row));
        bl_buf_add_uint(&rows->cells, runs[i].index, 8);
        bl_buf_add_uint(&rows->cells, runs[i].rank, 4);
        bl_buf_add_uint(&rows->cells, runs[i].of, 4);
        bl_buf_add_uint(&rows->cells, runs[i].state, 1);
        bl_buf_add(&rows->cells, bl_hash_slice(&leaves[i]));
    }
    *root = bl_root_of(leaves, count);
    bl_buf_add(&rows->directory, bl_hash_slice(&runs[0].digest));
    bl_buf_add(&rows->directory, bl_hash_slice(root));
    bl_buf_free(&row);
    bl_arena_free(&arena);
}

void bl_rows_pack(bl_rows *rows, uint64_t size, const bl_group_member *runs, size_t count) {
    bl_hashes roots = {0};
    bl_rows_free(rows);
    bl_buf_add_uint(&rows->directory, VERSION, 1);
    bl_buf_add_uint(&rows->directory, size, 8);
    for (size_t first = 0; first < count; first += CHUNK_ROWS)
        pack_chunk(rows, &runs[first], BL_MIN(count - first, CHUNK_ROWS), BL_PUSH(&roots));
    rows->tree = (bl_tree){count, bl_root_of(roots.items, roots.count)};
    free(roots.items);
}

void bl_rows_free(bl_rows *rows) {
    bl_buf_free(&rows->directory);
    bl_buf_free(&rows->cells);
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

static bl_status fail_wrong(bl_status status, const char *code, bl_error *error) {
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
    return same ? status : fail_wrong(BL_NO, BL_E_INDEX, error);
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
        return fail_wrong(BL_TROUBLE, BL_E_DAMAGED, error);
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
