#include "witness/add_checkpoint.h"

#include <sodium.h>

#define PROOF_LINES_MAX 63

void bl_add_checkpoint_format(bl_buf *out, const bl_add_checkpoint *body) {
    bl_buf_add_str(out, "old ");
    bl_buf_add_decimal(out, body->old);
    bl_buf_add_byte(out, '\n');
    bl_proof_format(out, &body->proof);
    bl_buf_add(out, body->checkpoint.note);
}

bl_status bl_add_checkpoint_parse(bl_slice text, bl_add_checkpoint *body, bl_error *error) {
    bl_slice size;
    if (!bl_take_literal(&text, "old ") || !bl_take_until(&text, '\n', &size) ||
        !bl_decimal_parse(size, &body->old) || !bl_take_proof(&text, &body->proof) ||
        body->proof.count > PROOF_LINES_MAX)
        return bl_fail(error, BL_USAGE, BL_E_REQUEST,
                       "expected \"old SIZE\", up to %d hashes, a blank line and a checkpoint",
                       PROOF_LINES_MAX);
    if (bl_checkpoint_parse(text, &body->checkpoint, error) != BL_OK)
        return bl_fail(error, BL_USAGE, BL_E_REQUEST, "%s", error->message);
    if (body->old > body->checkpoint.tree.size)
        return bl_fail(error, BL_USAGE, BL_E_REQUEST,
                       "the old size is larger than the checkpoint's");
    return BL_OK;
}

bl_hash_text bl_origin_hash(bl_slice origin) {
    bl_hash hash = bl_sha256(origin);
    bl_hash_text hex;
    sodium_bin2hex(hex.text, sizeof hex.text, hash.bytes, sizeof hash.bytes);
    return hex;
}
