#include "net/addition.h"

#include <sodium.h>

#define PROOF_LINES_MAX 63

void bl_addition_format(bl_buf *out, const bl_addition *addition) {
    bl_buf_add_str(out, "old ");
    bl_buf_add_decimal(out, addition->old);
    bl_buf_add_byte(out, '\n');
    bl_proof_format(out, &addition->proof);
    bl_buf_add(out, addition->checkpoint.note);
}

bl_status bl_addition_parse(bl_slice text, bl_addition *addition, bl_error *error) {
    bl_slice size;
    if (!bl_take_literal(&text, "old ") || !bl_take_until(&text, '\n', &size) ||
        !bl_decimal_parse(size, &addition->old) || !bl_take_proof(&text, &addition->proof) ||
        addition->proof.count > PROOF_LINES_MAX)
        return bl_fail(error, BL_USAGE, "request",
                       "expected \"old SIZE\", up to %d hashes, a blank line and a checkpoint",
                       PROOF_LINES_MAX);
    if (bl_checkpoint_parse(text, &addition->checkpoint, error) != BL_OK)
        return bl_fail(error, BL_USAGE, "request", "%s", error->message);
    if (addition->old > addition->checkpoint.tree.size)
        return bl_fail(error, BL_USAGE, "request", "the old size is larger than the checkpoint's");
    return BL_OK;
}

bl_hash_text bl_origin_hash(bl_slice origin) {
    bl_hash hash = bl_sha256(origin);
    bl_hash_text hex;
    sodium_bin2hex(hex.text, sizeof hex.text, hash.bytes, sizeof hash.bytes);
    return hex;
}
