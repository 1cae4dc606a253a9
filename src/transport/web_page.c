#include "transport/web_page.h"

#include "base/text.h"
#include "tlog/checkpoint.h"
#include "tlog/tile.h"

/* As no hash does. */
static bool starts_as_text(bl_slice bytes) {
    size_t others = 0;
    for (size_t i = 0; i < BL_MIN(bytes.size, BL_HASH_SIZE); i++) {
        uint8_t byte = (uint8_t)bytes.data[i];
        if (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r')
            return false;
        others += byte > '~';
    }
    return others == 0 || bl_slice_starts(bl_slice_trim(bytes), "<html") ||
           bl_slice_starts(bl_slice_trim(bytes), "<HTML");
}

/* Some hosts call every file HTML. */
static bool has_form_of(bl_slice bytes, bl_slice path) {
    bl_tile tile;
    bl_checkpoint checkpoint;
    bl_error ignored;
    if (!bl_tile_parse(path, &tile))
        return bl_slice_starts(bytes, "{") ||
               bl_checkpoint_parse(bytes, &checkpoint, &ignored) == BL_OK;
    unsigned count = 0;
    for (bl_slice entry; tile.level == BL_TILE_ENTRIES && bl_take_entry(&bytes, &entry);)
        count++;
    return count == tile.width && bytes.size == 0;
}

bool bl_is_web_page(const bl_request *request, bl_slice path) {
    bl_slice bytes = bl_buf_slice(&request->reply), text = bl_text_skip_bom(bytes);
    bl_slice start = bl_slice_trim(text);
    bool declared = bl_slice_starts(start, "<!DOCTYPE") || bl_slice_starts(start, "<!doctype");
    bool markup = bl_take_literal(&start, "<") && bl_slice_contains(start, "<");
    bool likely = (request->html || markup) && starts_as_text(text);
    return (declared || likely) && !has_form_of(bytes, path);
}
