/* Renders the files of a static site on every core, and writes them in the order asked for. */
#ifndef BL_WEB_STATIC_RENDERER_H
#define BL_WEB_STATIC_RENDERER_H

#include "web/static_site.h"

typedef struct bl_static_renderer bl_static_renderer;

/* `expected` is the number of pages that will be asked for, for the writer's progress. */
bl_static_renderer *bl_static_renderer_new(const bl_snapshot *snapshot,
                                           const bl_static_writer *writer, uint64_t expected);
void bl_static_renderer_free(bl_static_renderer *renderer);

/* A route that is one file of the same name, such as "feed.atom". */
BL_MUST_USE bl_status bl_static_renderer_add(bl_static_renderer *renderer, const char *name,
                                             bl_error *error);

/* The folder of a route and key of web/link.h: every page of its list, a record's citation, a
 * project's feed. A page is never in place before its citation. */
BL_MUST_USE bl_status bl_static_renderer_add_folder(bl_static_renderer *renderer, const char *route,
                                                    const char *key, bl_error *error);

/* After BL_OK, all that was added is in place. More may follow. */
BL_MUST_USE bl_status bl_static_renderer_flush(bl_static_renderer *renderer, bl_error *error);

#endif
