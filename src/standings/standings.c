#include "standings/standings.h"

#include "standings/tally.h"
#include "store/derive.h"
#include "store/find.h"

static bl_status read_if_known(bl_snapshot *snapshot, bl_arena *arena, uint64_t index,
                               const bl_logged **latest, bl_error *error) {
    bl_logged *entry = bl_arena_alloc(arena, 1, sizeof *entry);
    entry->index = index;
    BL_TRY(bl_snapshot_record(snapshot, arena, index, &entry->record, error));
    uint64_t size = 0;
    bl_tree rows;
    if (entry->record.kind == BL_KIND_STANDINGS && bl_standings_read(&entry->record, &size, &rows))
        *latest = entry;
    return BL_OK;
}

bl_status bl_standings_latest(bl_snapshot *snapshot, bl_arena *arena, const bl_logged **latest,
                              bl_error *error) {
    *latest = NULL;
    bl_numbers indexes = {0};
    bl_hash key = bl_kind_key(BL_KIND_STANDINGS);
    bl_status status = bl_store_candidates(snapshot->txn, BL_BY_KIND, &key,
                                           bl_snapshot_range(snapshot), &indexes, error);
    while (status == BL_OK && !*latest && indexes.count)
        status = read_if_known(snapshot, arena, indexes.items[--indexes.count], latest, error);
    free(indexes.items);
    return status;
}

bl_status bl_standings_compute(bl_txn *txn, uint64_t size, bl_rows *rows, bl_error *error) {
    bl_tally tally = {0};
    bl_status status = bl_tally_scan(&tally, txn, (bl_range){0, size}, error);
    if (status == BL_OK)
        bl_tally_rows(&tally, size, rows);
    bl_tally_free(&tally);
    return status;
}

/* Describes the latest Standings, or the state of a log that has none and no run. */
static bl_status describe_latest(bl_txn *txn, bl_standings *standings, bl_error *error) {
    bl_arena arena = {0};
    bl_snapshot snapshot = bl_snapshot_of(txn);
    const bl_logged *latest = NULL;
    uint64_t size = 0;
    bl_status status = bl_standings_latest(&snapshot, &arena, &latest, error);
    *standings = (bl_standings){.index = UINT64_MAX, .rows.root = bl_root_of(NULL, 0)};
    if (latest && bl_standings_read(&latest->record, &size, &standings->rows)) {
        standings->index = latest->index;
        standings->digest = latest->record.digest;
    }
    bl_arena_free(&arena);
    return status;
}

static bl_status keep_rows(bl_txn *txn, uint64_t index, bool *unchanged, bl_error *error) {
    uint64_t kept = 0;
    BL_TRY(bl_rows_kept(txn, &kept, error));
    *unchanged = kept == index || index == UINT64_MAX;
    if (*unchanged)
        return BL_OK;
    bl_rows rows = {0};
    bl_status status = bl_standings_compute(txn, index, &rows, error);
    if (status == BL_OK)
        status = bl_rows_put(txn, &rows, error);
    bl_rows_free(&rows);
    return status;
}

bl_status bl_standings_reindex(bl_txn *txn, bl_error *error) {
    bl_standings latest;
    bool unchanged = false;
    BL_TRY(describe_latest(txn, &latest, error));
    return keep_rows(txn, latest.index, &unchanged, error);
}

static bl_status append(bl_txn *txn, const bl_rows *rows, bl_standings *standings,
                        bl_error *error) {
    bl_arena arena = {0};
    bl_problems problems = {.limit = 1};
    bl_record record;
    uint64_t size = bl_store_size(txn);
    bl_status status = BL_OK;
    if (bl_record_make(&arena, bl_standings_manifest(&arena, size, &rows->tree), "standings",
                       &record, &problems)) {
        bl_derived derived = bl_derive(&record);
        *standings = (bl_standings){
            .added = true, .index = size, .digest = record.digest, .rows = rows->tree};
        status = bl_store_append(txn, record.entry, &derived, error);
    } else {
        status = bl_problems_fail(&problems, error);
    }
    bl_problems_free(&problems);
    bl_arena_free(&arena);
    return status == BL_OK ? bl_rows_put(txn, rows, error) : status;
}

static bl_status apply(void *context, bl_txn *txn, bool *unchanged, bool *again, bl_error *error) {
    bl_standings *standings = context;
    uint64_t size = bl_store_size(txn);
    *again = false;
    BL_TRY(describe_latest(txn, standings, error));
    if (standings->index + 1 == size)
        return keep_rows(txn, standings->index, unchanged, error);
    bl_rows rows = {0};
    bl_status status = bl_standings_compute(txn, size, &rows, error);
    if (status == BL_OK)
        status = bl_hash_equal(&rows.tree.root, &standings->rows.root)
                     ? keep_rows(txn, standings->index, unchanged, error)
                     : append(txn, &rows, standings, error);
    bl_rows_free(&rows);
    return status;
}

bl_change bl_standings_change(bl_standings *standings) {
    return (bl_change){.apply = apply, .context = standings};
}

cJSON *bl_standings_json(bl_arena *arena, const bl_standings *standings) {
    cJSON *result = bl_json_new(arena, cJSON_Object);
    bool exists = standings->index != UINT64_MAX;
    bl_json_put_bool(arena, result, "added", standings->added);
    bl_json_put_optional(arena, result, "index", exists, (double)standings->index);
    bl_json_put_text(arena, result, "digest",
                     exists ? bl_digest_text(&standings->digest).text : NULL);
    bl_json_put_uint(arena, result, "count", standings->rows.size);
    bl_json_put_base64(arena, result, "rowsRoot", &standings->rows.root);
    return result;
}
