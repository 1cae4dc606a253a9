/* The layouts of several records: a group, a comparison, the results of a search. */
#ifndef BL_RENDER_LIST_H
#define BL_RENDER_LIST_H

#include "render/layout.h"

cJSON *bl_layout_of_group(bl_arena *arena, const cJSON *answer);
cJSON *bl_layout_of_compare(bl_arena *arena, const cJSON *answer);
cJSON *bl_layout_of_find(bl_arena *arena, const cJSON *answer);

#endif
