#include "import/spool.h"

#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

#define CHUNK_SIZE ((size_t)256 << 10)

/* Light compression costs less than the page cache that it saves. */
#define LEVEL (-20)

static bl_status open_file(bl_spool *spool, bl_error *error) {
    bl_buf path = {0};
    bl_buf_printf(&path, "%s/.import-XXXXXX", spool->folder);
    spool->file = mkostemp(path.data, O_CLOEXEC);
    spool->packer = bl_allocated(ZSTD_createCCtx());
    bl_status status =
        spool->file >= 0 && unlink(path.data) == 0
            ? BL_OK
            : bl_fail_errno(error, "cannot make a scratch file in %s", spool->folder);
    bl_buf_free(&path);
    return status;
}

bl_status bl_spool_add(bl_spool *spool, bl_slice bytes, bl_error *error) {
    bl_buf *recent = &spool->recent;
    bl_buf_add(recent, bytes);
    if (recent->size < CHUNK_SIZE)
        return BL_OK;
    if (!spool->packer)
        BL_TRY(open_file(spool, error));
    bl_buf_truncate(&spool->packed, 0);
    BL_TRY(bl_pack(spool->packer, LEVEL, bl_buf_slice(recent), &spool->packed, error));
    if (bl_file_write_all(spool->file, "a scratch file", bl_buf_slice(&spool->packed), error) !=
        BL_OK)
        return bl_error_prefix(error, "%s needs room to set the input aside", spool->folder);
    *BL_PUSH(&spool->sizes) = spool->packed.size;
    bl_buf_truncate(recent, 0);
    return BL_OK;
}

bl_status bl_spool_each(const bl_spool *spool, bl_spool_visitor *visit, void *context,
                        bl_error *error) {
    bl_buf packed = {0}, chunk = {0};
    ZSTD_DCtx *unpacker = NULL;
    bl_status status = BL_OK;
    for (uint64_t i = 0, offset = 0; status == BL_OK && i < spool->sizes.count; i++) {
        size_t size = spool->sizes.items[i];
        bl_buf_truncate(&packed, 0);
        if (pread(spool->file, bl_buf_extend(&packed, size), size, (off_t)offset) !=
                (ssize_t)size ||
            !bl_unpack(&unpacker, bl_buf_slice(&packed), PTRDIFF_MAX, &chunk))
            status = bl_fail_errno(error, "cannot read a scratch file in %s", spool->folder);
        else
            status = visit(context, bl_buf_slice(&chunk), error);
        offset += size;
    }
    ZSTD_freeDCtx(unpacker);
    bl_buf_free(&packed);
    bl_buf_free(&chunk);
    return status == BL_OK ? visit(context, bl_buf_slice(&spool->recent), error) : status;
}

void bl_spool_clear(bl_spool *spool) {
    if (spool->packer)
        bl_file_close(&spool->file);
    ZSTD_freeCCtx(spool->packer);
    free(spool->sizes.items);
    bl_buf_free(&spool->recent);
    bl_buf_free(&spool->packed);
    *spool = (bl_spool){.folder = spool->folder};
}
