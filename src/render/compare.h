/* The layout of two runs side by side. */
#ifndef BL_RENDER_COMPARE_H
#define BL_RENDER_COMPARE_H

#include "render/layout.h"

cJSON *bl_layout_of_compare(bl_arena *arena, const cJSON *answer);

#endif
