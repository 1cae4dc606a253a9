/* The cells in which tables show an item. Each function adds one to the current line. */
#ifndef BL_RENDER_CELLS_H
#define BL_RENDER_CELLS_H

#include "render/layout_builder.h"

/* The title, after what a reader must not miss, and with whose run it is unless it says so. */
cJSON *bl_cell_title(bl_layout *layout, const cJSON *item);

/* The start of the digest, which is a REF. */
cJSON *bl_cell_digest(bl_layout *layout, const cJSON *item);

/* "3", or "=3" for a rank that is shared. `of` adds the number of ranked runs. */
cJSON *bl_cell_rank(bl_layout *layout, const cJSON *item, bool of);

/* "4a8d4a411bb3", or "" for an entry without a digest. */
const char *bl_digest_start(bl_arena *arena, const cJSON *item);

#endif
