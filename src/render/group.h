/* The layouts of one comparison group: its order, and who has held its first place. */
#ifndef BL_RENDER_GROUP_H
#define BL_RENDER_GROUP_H

#include "render/layout.h"

/* With the run that was asked for marked. */
cJSON *bl_layout_of_group(bl_arena *arena, const cJSON *answer);

/* The same with no run marked. */
cJSON *bl_layout_of_whole_group(bl_arena *arena, const cJSON *answer);

cJSON *bl_layout_of_history(bl_arena *arena, const cJSON *answer);

#endif
