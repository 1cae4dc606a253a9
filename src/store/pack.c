#include "store/pack.h"

bl_status bl_pack(ZSTD_CCtx *packer, int level, bl_slice plain, bl_buf *packed, bl_error *error) {
    size_t before = packed->size, room = ZSTD_compressBound(plain.size);
    size_t size =
        ZSTD_compressCCtx(packer, bl_buf_extend(packed, room), room, plain.data, plain.size, level);
    if (ZSTD_isError(size))
        return bl_fail(error, BL_TROUBLE, BL_E_IO, "cannot compress: %s", ZSTD_getErrorName(size));
    bl_buf_truncate(packed, before + size);
    return BL_OK;
}

bool bl_unpack(ZSTD_DCtx **unpacker, bl_slice packed, size_t limit, bl_buf *plain) {
    size_t size = ZSTD_getFrameContentSize(packed.data, packed.size);
    if (!*unpacker)
        *unpacker = bl_allocated(ZSTD_createDCtx());
    bl_buf_truncate(plain, 0);
    return size <= limit && ZSTD_decompressDCtx(*unpacker, bl_buf_extend(plain, size), size,
                                                packed.data, packed.size) == size;
}
