#include "net/layout.h"

#include "net/page.h"

#define FOREVER "public, max-age=31536000, immutable"

const bl_media bl_checkpoint_media = {"text/plain; charset=utf-8", "no-store", false};
static const bl_media hashes_media = {"application/octet-stream", FOREVER, false};
static const bl_media entries_media = {"application/octet-stream", FOREVER, true};
static const bl_media page_media = {"application/jsonl", FOREVER, true};

static bl_status add_page(bl_view *view, uint64_t size, bl_buf *out, bl_error *error) {
    uint64_t count = 0, found = 0;
    BL_TRY(bl_list_search(view->txn, BL_LIST_HEADS, BL_MIN(size, view->size), &count, error));
    if (count > 0)
        BL_TRY(bl_list_get(view->txn, BL_LIST_HEADS, count - 1, &found, NULL, error));
    if (count == 0 || found != size)
        return bl_fail(error, BL_NO, "not-found", "the log has no checkpoint of that size");
    return bl_heads_page_format(view, count - 1, out, error);
}

bl_status bl_layout_get(bl_view *view, bl_slice path, bl_buf *out, const bl_media **media,
                        bl_error *error) {
    bl_tile tile;
    uint64_t size = 0;
    if (bl_slice_is(path, BL_CHECKPOINT_PATH)) {
        *media = &bl_checkpoint_media;
        bl_buf_add(out, view->head.checkpoint.note);
        return BL_OK;
    }
    if (bl_tile_parse(path, &tile)) {
        *media = tile.level == BL_TILE_ENTRIES ? &entries_media : &hashes_media;
        return bl_view_tile(view, &tile, out, error);
    }
    if (bl_take_literal(&path, BL_PAGE_FOLDER) && bl_decimal_parse(path, &size)) {
        *media = &page_media;
        return add_page(view, size, out, error);
    }
    return bl_fail(error, BL_NO, "not-found", "the log has no such file");
}

bl_status bl_layout_get_packed(bl_view *view, bl_slice path, bl_buf *out, const bl_media **media,
                               bool *packed, bl_error *error) {
    bl_tile tile;
    *packed = bl_tile_parse(path, &tile) && tile.level == BL_TILE_ENTRIES &&
              tile.width == BL_TILE_WIDTH && tile.index < view->size / BL_TILE_WIDTH;
    if (!*packed)
        return bl_layout_get(view, path, out, media, error);
    *media = &entries_media;
    return bl_store_packed(view->txn, tile.index * BL_TILE_WIDTH, (tile.index + 1) * BL_TILE_WIDTH,
                           out, error);
}
