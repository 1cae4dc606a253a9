/* The add-checkpoint call of c2sp.org/tlog-witness, for both of its ends. */
#ifndef BL_NET_ADDITION_H
#define BL_NET_ADDITION_H

#include "tlog/checkpoint.h"

#define BL_ADDITION_PATH "/add-checkpoint"
#define BL_ADDITION_MAX (BL_NOTE_MAX + 4096)

typedef struct {
    uint64_t old; /* the size that the witness is thought to know */
    bl_proof proof;
    bl_checkpoint checkpoint;
} bl_addition;

void bl_addition_format(bl_buf *out, const bl_addition *addition);

/* BL_USAGE "request". */
BL_MUST_USE bl_status bl_addition_parse(bl_slice text, bl_addition *addition, bl_error *error);

/* The name under which a witness serves a log's checkpoint: the origin's SHA-256, in hex. */
bl_hash_text bl_origin_hash(bl_slice origin);

#endif
