#include "convert/spool.h"

#include "convert/yaml_write.h"
#include "json/write.h"

#include <zstd.h>

#define FRAME_SIZE ((size_t)1 << 20)
/* The reader refuses more blank space than 4 MiB. */
#define GAP_MAX ((uint64_t)1 << 20)

struct bl_bundle_spool {
    bl_spool_style style;
    bl_buf text, packed;
    ZSTD_CCtx *zstd;
    uint64_t count, line;
};

bl_bundle_spool *bl_bundle_spool_new(bl_spool_style style) {
    bl_bundle_spool *spool = bl_alloc(1, sizeof *spool);
    spool->style = style;
    return spool;
}

static void pack(bl_bundle_spool *spool) {
    size_t before = spool->packed.size, room = ZSTD_compressBound(spool->text.size);
    if (!spool->zstd)
        spool->zstd = bl_allocated(ZSTD_createCCtx());
    size_t size = ZSTD_compressCCtx(spool->zstd, bl_buf_extend(&spool->packed, room), room,
                                    spool->text.data, spool->text.size, 1);
    if (ZSTD_isError(size))
        bl_out_of_memory();
    bl_buf_truncate(&spool->packed, before + size);
    bl_buf_truncate(&spool->text, 0);
}

static void write_json(bl_buf *out, const cJSON *value) {
    bl_json_write_line(out, value);
    bl_buf_truncate(out, out->size - 1);
}

static void write_yaml(bl_buf *out, const cJSON *bundle, bool serving) {
    for (const cJSON *part = serving ? bundle->child : bundle; part;
         part = serving ? part->next : NULL) {
        bl_buf_add_str(out, "---\n");
        bl_yaml_write(out, part);
    }
}

void bl_bundle_spool_add(bl_bundle_spool *spool, const cJSON *bundle, uint64_t line) {
    bl_buf *out = &spool->text;
    bool serving = bl_json_get(bundle, "model");
    if (spool->count++ == 0) {
        bl_buf_truncate(&spool->packed, 0);
        spool->line = 1;
    }
    if (spool->style == BL_SPOOL_IN_PLACE) {
        size_t gap = line > spool->line ? (size_t)BL_MIN(line - spool->line, GAP_MAX) : 0;
        /* The reader tells JSON by its first bytes, and takes a line that starts with a brace to
         * follow a line of one value. */
        bl_buf_add_str(out, spool->count == 1 && gap > 0 ? "[]" : "");
        memset(bl_buf_extend(out, gap), '\n', gap);
        bl_buf_add_byte(out, ' ');
        spool->line += gap;
    }
    if (spool->style == BL_SPOOL_YAML)
        write_yaml(out, bundle, serving);
    for (const cJSON *part = serving ? bundle->child : bundle;
         part && spool->style != BL_SPOOL_YAML; part = serving ? part->next : NULL) {
        bool first = spool->count == 1 && (!serving || part == bundle->child);
        bl_buf_add_str(out, spool->style == BL_SPOOL_ELEMENTS && !first ? "," : "");
        write_json(out, part);
        bl_buf_add_str(out, spool->style == BL_SPOOL_LINES ? "\n" : "");
    }
    if (out->size >= FRAME_SIZE)
        pack(spool);
}

bl_source bl_bundle_spool_take(bl_bundle_spool *spool, const char *name) {
    if (spool->count == 0)
        bl_buf_truncate(&spool->packed, 0);
    pack(spool);
    spool->count = 0;
    return bl_source_open_bytes(name, bl_buf_slice(&spool->packed));
}

void bl_bundle_spool_free(bl_bundle_spool *spool) {
    if (!spool)
        return;
    (void)ZSTD_freeCCtx(spool->zstd);
    bl_buf_free(&spool->text);
    bl_buf_free(&spool->packed);
    free(spool);
}
