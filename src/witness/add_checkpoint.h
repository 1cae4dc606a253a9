/* The add-checkpoint call of c2sp.org/tlog-witness, for both of its ends. */
#ifndef BL_WITNESS_ADD_CHECKPOINT_H
#define BL_WITNESS_ADD_CHECKPOINT_H

#include "tlog/checkpoint.h"

#define BL_ADD_CHECKPOINT_PATH "/add-checkpoint"
#define BL_ADD_CHECKPOINT_MAX (BL_NOTE_MAX + 4096)

typedef struct {
    uint64_t old; /* the size that the witness is thought to know */
    bl_proof proof;
    bl_checkpoint checkpoint;
} bl_add_checkpoint;

void bl_add_checkpoint_format(bl_buf *out, const bl_add_checkpoint *body);

/* BL_USAGE "request". */
BL_MUST_USE bl_status bl_add_checkpoint_parse(bl_slice text, bl_add_checkpoint *body,
                                              bl_error *error);

/* The name under which a witness serves a log's checkpoint: the origin's SHA-256, in hex. */
bl_hash_text bl_origin_hash(bl_slice origin);

#endif
