/* One request's worth of records: sent, and then found in the signed tree. For remote/submit.c
 * alone.
 */
#ifndef BL_REMOTE_BATCH_H
#define BL_REMOTE_BATCH_H

#include "remote/submit.h"

typedef struct {
    size_t offset, size; /* of its line, less the newline */
    bl_hash leaf, digest;
    bl_kind kind;
    bl_place place;
} bl_batched;

/* Starts with its first four members set. */
typedef struct {
    bl_remote *remote;
    const bl_submission *submission;
    bl_import_result *result;
    bl_standings *standings;
    bool receipts;     /* whether the result keeps them */
    uint64_t runs_end; /* each run so far has its first entry before this index */
    bl_buf lines;
    BL_VECTOR(bl_batched) records;
    bl_arena arena;
} bl_batch;

/* Returns whether the batch is now full. */
bool bl_batch_add(bl_batch *batch, const bl_staged *staged);

/* Sends the batch, adds what came of it to the result, and empties it. */
BL_MUST_USE bl_status bl_batch_send(bl_batch *batch, bl_error *error);
void bl_batch_free(bl_batch *batch);

#endif
