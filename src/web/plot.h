/* Plots of values. */
#ifndef BL_WEB_PLOT_H
#define BL_WEB_PLOT_H

#include "web/figure.h"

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

/* For plot.html. Places are percentages, so that the plot takes any width while its text keeps its
 * size. */
cJSON *bl_plot_figure(bl_arena *arena, const bl_plot *plot);

/* Adds `plot` for what bl_query_group gives, unless no run has a place in the group's order. */
void bl_group_figure_put(bl_arena *arena, cJSON *model, const cJSON *group);

#endif
