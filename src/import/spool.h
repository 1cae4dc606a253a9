/* Bytes set aside to be read again in order: in memory while they are few, then compressed in a
 * file that has no name and so is gone after any crash. */
#ifndef BL_IMPORT_SPOOL_H
#define BL_IMPORT_SPOOL_H

#include "store/pack.h"

/* Starts as {folder}, which is where the file goes. */
typedef struct {
    const char *folder;
    int file;
    ZSTD_CCtx *packer; /* NULL until there is a file */
    bl_numbers sizes;  /* of the chunks in the file */
    bl_buf recent, packed;
} bl_spool;

BL_MUST_USE bl_status bl_spool_add(bl_spool *spool, bl_slice bytes, bl_error *error);

/* A chunk is one or more whole additions. */
typedef bl_status bl_spool_visitor(void *context, bl_slice chunk, bl_error *error);
BL_MUST_USE bl_status bl_spool_each(const bl_spool *spool, bl_spool_visitor *visit, void *context,
                                    bl_error *error);

/* Leaves it empty and usable. */
void bl_spool_clear(bl_spool *spool);

#endif
