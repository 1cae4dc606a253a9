/* Writes files that must never change, several at a time. For publish/publish.c alone. */
#ifndef BL_PUBLISH_UPLOAD_H
#define BL_PUBLISH_UPLOAD_H

#include "publish/publish.h"
#include "transport/site.h"

typedef struct bl_uploads bl_uploads;

/* Counts what it writes in `publication`. */
bl_uploads *bl_uploads_new(bl_site *site, bl_snapshot *snapshot, bl_publication *publication);

/* Starts to write the snapshot's file at `path`, unless the site has it. Either call fails with
 * BL_NO "fork" if the site has a tile with other bytes. */
BL_MUST_USE bl_status bl_uploads_add(bl_uploads *uploads, bl_slice path, bl_error *error);

/* After BL_OK every file is in place. */
BL_MUST_USE bl_status bl_uploads_finish(bl_uploads *uploads, bl_error *error);
void bl_uploads_free(bl_uploads *uploads);

#endif
