/* Whole zstd frames, to and from buffers. */
#ifndef BL_STORE_PACK_H
#define BL_STORE_PACK_H

#include "base/bytes.h"

#include <zstd.h>

/* Adds one frame to `packed`. */
BL_MUST_USE bl_status bl_pack(ZSTD_CCtx *packer, int level, bl_slice plain, bl_buf *packed,
                              bl_error *error);

/* Replaces `plain`, unless the frame is unsound or holds more than `limit` bytes. `*unpacker` is
 * created on first use. */
bool bl_unpack(ZSTD_DCtx **unpacker, bl_slice packed, size_t limit, bl_buf *plain);

#endif
