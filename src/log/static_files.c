#include "log/static_files.h"

#include "log/checkpoint_pages.h"
#include "store/list.h"

#define FOREVER "public, max-age=31536000, immutable"

const bl_media bl_checkpoint_media = {.content_type = "text/plain; charset=utf-8",
                                      .cache_control = "no-store",
                                      .compressible = false};
static const bl_media hashes_media = {
    .content_type = "application/octet-stream", .cache_control = FOREVER, .compressible = false};
static const bl_media entries_media = {
    .content_type = "application/octet-stream", .cache_control = FOREVER, .compressible = true};
static const bl_media page_media = {
    .content_type = "application/jsonl", .cache_control = FOREVER, .compressible = true};

static bl_status add_page(bl_snapshot *snapshot, uint64_t size, bl_buf *out, bl_error *error) {
    uint64_t count = 0, found = 0;
    BL_TRY(
        bl_list_search(snapshot->txn, BL_LIST_HEADS, BL_MIN(size, snapshot->size), &count, error));
    if (count > 0)
        BL_TRY(bl_list_get(snapshot->txn, BL_LIST_HEADS, count - 1, &found, NULL, error));
    if (count == 0 || found != size)
        return bl_fail(error, BL_NO, BL_E_NOT_FOUND, "the log has no checkpoint of that size");
    return bl_checkpoint_page_format(snapshot, count - 1, out, error);
}

bl_status bl_static_file_get(bl_snapshot *snapshot, bl_slice path, bl_buf *out,
                             const bl_media **media, bl_error *error) {
    bl_tile tile;
    uint64_t size = 0;
    if (bl_slice_is(path, BL_CHECKPOINT_PATH)) {
        *media = &bl_checkpoint_media;
        bl_buf_add(out, snapshot->head.checkpoint.note);
        return BL_OK;
    }
    if (bl_tile_parse(path, &tile)) {
        *media = tile.level == BL_TILE_ENTRIES ? &entries_media : &hashes_media;
        return bl_snapshot_tile(snapshot, &tile, out, error);
    }
    if (bl_take_literal(&path, BL_PAGE_FOLDER) && bl_decimal_parse(path, &size)) {
        *media = &page_media;
        return add_page(snapshot, size, out, error);
    }
    return bl_fail(error, BL_NO, BL_E_NOT_FOUND, "the log has no such file");
}

bl_status bl_static_file_get_packed(bl_snapshot *snapshot, bl_slice path, bl_buf *out,
                                    const bl_media **media, bool *packed, bl_error *error) {
    bl_tile tile;
    *packed = bl_tile_parse(path, &tile) && tile.level == BL_TILE_ENTRIES &&
              tile.width == BL_TILE_WIDTH && tile.index < snapshot->size / BL_TILE_WIDTH;
    if (!*packed)
        return bl_static_file_get(snapshot, path, out, media, error);
    *media = &entries_media;
    return bl_store_packed(snapshot->txn, tile.index * BL_TILE_WIDTH,
                           (tile.index + 1) * BL_TILE_WIDTH, out, error);
}
