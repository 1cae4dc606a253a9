/* Writes files that must never change, several at a time. For net/publish.c alone. */
#ifndef BL_NET_UPLOAD_H
#define BL_NET_UPLOAD_H

#include "net/publish.h"
#include "net/site.h"

typedef struct bl_uploads bl_uploads;

/* Counts what it writes in `publication`. */
bl_uploads *bl_uploads_new(bl_site *site, bl_view *view, bl_publication *publication);

/* Starts to write the view's file at `path`, unless the site has it. Either call fails with BL_NO
 * "fork" if the site has a tile with other bytes. */
BL_MUST_USE bl_status bl_uploads_add(bl_uploads *uploads, bl_slice path, bl_error *error);

/* After BL_OK every file is in place. */
BL_MUST_USE bl_status bl_uploads_finish(bl_uploads *uploads, bl_error *error);
void bl_uploads_free(bl_uploads *uploads);

#endif
