/* A layout as text for a terminal. */
#ifndef BL_RENDER_TERMINAL_H
#define BL_RENDER_TERMINAL_H

#include "render/layout.h"

/* Lays a layout out for a terminal. */
void bl_layout_write(bl_buf *out, const cJSON *layout);

#endif
