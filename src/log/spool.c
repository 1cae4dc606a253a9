#include "log/spool.h"

#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

#define MEMORY_MAX ((size_t)1 << 20)

static bl_status open_file(bl_spool *spool, bl_error *error) {
    bl_buf path = {0};
    bl_buf_printf(&path, "%s/.import-XXXXXX", spool->folder);
    spool->file = mkostemp(path.data, O_CLOEXEC);
    spool->filed = spool->file >= 0;
    bl_status status =
        spool->filed && unlink(path.data) == 0
            ? BL_OK
            : bl_fail_errno(error, "cannot make a scratch file in %s", spool->folder);
    bl_buf_free(&path);
    return status;
}

bl_status bl_spool_add(bl_spool *spool, bl_slice bytes, bl_error *error) {
    bl_buf *recent = &spool->recent;
    if (recent->size + bytes.size < (spool->filed ? MEMORY_MAX / 16 : MEMORY_MAX)) {
        bl_buf_add(recent, bytes);
        return BL_OK;
    }
    if (!spool->filed)
        BL_TRY(open_file(spool, error));
    if (bl_file_write_all(spool->file, "a scratch file", bl_buf_slice(recent), error) != BL_OK ||
        bl_file_write_all(spool->file, "a scratch file", bytes, error) != BL_OK)
        return bl_error_prefix(error, "%s needs room for a copy of the input", spool->folder);
    *BL_PUSH(&spool->sizes) = recent->size + bytes.size;
    bl_buf_truncate(recent, 0);
    return BL_OK;
}

bl_status bl_spool_each(const bl_spool *spool, bl_spool_visitor *visit, void *context,
                        bl_error *error) {
    bl_buf chunk = {0};
    bl_status status = BL_OK;
    for (uint64_t i = 0, offset = 0; status == BL_OK && i < spool->sizes.count; i++) {
        size_t size = spool->sizes.items[i];
        bl_buf_truncate(&chunk, 0);
        if (pread(spool->file, bl_buf_extend(&chunk, size), size, (off_t)offset) != (ssize_t)size)
            status = bl_fail_errno(error, "cannot read a scratch file in %s", spool->folder);
        else
            status = visit(context, bl_buf_slice(&chunk), error);
        offset += size;
    }
    bl_buf_free(&chunk);
    return status == BL_OK ? visit(context, bl_buf_slice(&spool->recent), error) : status;
}

void bl_spool_clear(bl_spool *spool) {
    if (spool->filed)
        bl_file_close(&spool->file);
    free(spool->sizes.items);
    bl_buf_free(&spool->recent);
    *spool = (bl_spool){spool->folder};
}
