/* Converted bundles as text, held compressed: they repeat each other, and are many. */
#ifndef BL_CONVERT_SPOOL_H
#define BL_CONVERT_SPOOL_H

#include "input/source.h"
#include "json/tree.h"

typedef enum {
    BL_SPOOL_YAML,
    BL_SPOOL_LINES,    /* JSON Lines */
    BL_SPOOL_ELEMENTS, /* the inside of a JSON array */
    BL_SPOOL_IN_PLACE, /* JSON, each bundle on the line that its result had */
} bl_spool_style;

typedef struct bl_bundle_spool bl_bundle_spool;

bl_bundle_spool *bl_bundle_spool_new(bl_spool_style style);

/* A serving run's bundle is written as its manifests, since import knows no such bundle. */
void bl_bundle_spool_add(bl_bundle_spool *spool, const cJSON *bundle, uint64_t line);

/* Gives all that was added, as zstd, and starts again. Close it before adding more. */
bl_source bl_bundle_spool_take(bl_bundle_spool *spool, const char *name);
void bl_bundle_spool_free(bl_bundle_spool *spool);

#endif
