/* The geometry of the pages' pictures. Templates turn it into SVG. */
#ifndef BL_WEB_FIGURE_H
#define BL_WEB_FIGURE_H

#include "json/tree.h"

/* The text-anchor that keeps a label in a picture, given its place from 0 (left) to 1. */
static inline const char *bl_label_anchor(double place) {
    return place < 0.3 ? "start" : place > 0.7 ? "end" : "middle";
}

#endif
