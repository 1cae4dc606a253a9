/* The picture of a proof's path. */
#ifndef BL_WEB_PATH_H
#define BL_WEB_PATH_H

#include "web/figure.h"

/* For path.html: the way from leaf `index` to the root of a tree of `size`, and the subtree that
 * each hash of the proof stands for. */
cJSON *bl_path_figure(bl_arena *arena, uint64_t index, uint64_t size);

#endif
