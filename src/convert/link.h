/* The last step for a bundle: each member is checked, and named by its digest in those after it. */
#ifndef BL_CONVERT_LINK_H
#define BL_CONVERT_LINK_H

#include "convert/layers.h"

#define BL_MEMBERS_MAX 6

/* The last valid manifest of each member, since a result's are mostly those of the one before it.
 * Starts as {0}. */
typedef struct {
    struct {
        bl_arena arena;
        const cJSON *manifest;
        bl_hash digest;
    } last[BL_MEMBERS_MAX];
} bl_linker;

void bl_linker_free(bl_linker *linker);

/* Also ends the run's name with the first digits of its digest, so that each run has its own. What
 * is wrong goes to `layers->conflicts`. */
void bl_bundle_link(bl_linker *linker, bl_layers *layers, bool serving);

#endif
