/* The geometry of the pages' pictures. Templates turn it into SVG. */
#ifndef BL_WEB_FIGURE_H
#define BL_WEB_FIGURE_H

#include "json/tree.h"

typedef struct {
    uint64_t position; /* along the horizontal axis */
    double value;
    const char *label;
} bl_plot_point;

typedef struct {
    BL_VECTOR(bl_plot_point) points; /* by rising position; at least one */
    const bl_plot_point *marked;     /* drawn over them with its label; or NULL */
    const char *unit;                /* of the values; NULL for counts */
    const char *caption, *from, *to; /* under the plot, and at the ends of its axis */
} bl_plot;

/* The text-anchor that keeps a label in a picture, given its place from 0 (left) to 1. */
static inline const char *bl_label_anchor(double place) {
    return place < 0.3 ? "start" : place > 0.7 ? "end" : "middle";
}

/* For plot.html. Places are percentages, so that the plot takes any width while its text keeps its
 * size. */
cJSON *bl_plot_figure(bl_arena *arena, const bl_plot *plot);

/* Adds `plot` for what bl_query_group gives, unless no run has a place in the group's order. */
void bl_group_figure_put(bl_arena *arena, cJSON *model, const cJSON *group);

/* For path.html: the way from leaf `index` to the root of a tree of `size`, and the subtree that
 * each hash of the proof stands for. */
cJSON *bl_path_figure(bl_arena *arena, uint64_t index, uint64_t size);

#endif
