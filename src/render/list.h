/* The layouts of what a search finds: records, or the leaders of groups. */
#ifndef BL_RENDER_LIST_H
#define BL_RENDER_LIST_H

#include "render/group.h"

cJSON *bl_layout_of_find(bl_arena *arena, const cJSON *answer);
cJSON *bl_layout_of_leaders(bl_arena *arena, const cJSON *answer);

#endif
