#include "web/plot.h"

#include "base/text.h"
#include "render/format.h"
#include "json/number.h"

#include <math.h>

#define MOST_STEPS 4
#define CROWD 24              /* more points than this make a curve, and fewer stand on stems */
#define LOGARITHMIC_SPREAD 30 /* beyond this ratio, a linear axis would flatten the best runs */

/* From low * step to high * step, in values or in their logarithms. */
typedef struct {
    bool logarithmic;
    double step, low, high;
} axis;

/* The least of 1, 2 and 5 times a power of ten that reaches `size`. */
static double round_step(double size) {
    double power = pow(10, floor(log10(size)));
    return power * (size <= power ? 1 : size <= 2 * power ? 2 : size <= 5 * power ? 5 : 10);
}

static axis axis_of(const bl_plot *plot) {
    double least = plot->points.items[0].value, most = least;
    for (size_t i = 1; i < plot->points.count; i++) {
        least = fmin(least, plot->points.items[i].value);
        most = fmax(most, plot->points.items[i].value);
    }
    axis y = {.logarithmic = plot->unit && least > 0 && most / least > LOGARITHMIC_SPREAD};
    least = y.logarithmic ? log10(least) : fmin(least, 0);
    most = y.logarithmic ? log10(most) : fmax(most, 0);
    double size = most / MOST_STEPS - least / MOST_STEPS;
    y.step = y.logarithmic ? ceil(size) : isnormal(size) ? round_step(size) : 1;
    y.step = plot->unit ? y.step : fmax(y.step, 1);
    y.low = floor(least / y.step);
    y.high = fmax(ceil(most / y.step), y.low + 1);
    return y;
}

static double percent(double part, double whole) {
    return round(part / whole * 1e4) / 100;
}

static bool is_time(const char *unit) {
    return strcmp(unit, "ns") == 0 || strcmp(unit, "s") == 0;
}

/* Times keep their unit, which varies along the axis. The caption names any other. */
static const char *tick_text(bl_arena *arena, double value, const char *unit) {
    if (unit && value != 0 && is_time(unit)) {
        bl_slice rest = bl_str(bl_quantity_text(arena, value, unit));
        (void)bl_take_number(&rest, &value);
        return bl_arena_printf(arena, "%g%s", value, rest.data);
    }
    return value >= 1000 && value < 1e9
               ? bl_arena_printf(arena, "%s", bl_grouped((uint64_t)value).text)
               : bl_arena_printf(arena, "%g", value);
}

static void put_ticks(bl_arena *arena, cJSON *ticks, const axis *y, const char *unit) {
    for (int i = 0; i <= (int)(y->high - y->low); i++) {
        double value = (y->high - i) * y->step;
        value = y->logarithmic ? pow(10, value) : value;
        cJSON *tick = bl_json_put_object(arena, ticks, NULL);
        bl_json_put_number(arena, tick, "y", percent(i, y->high - y->low));
        bl_json_put_text(arena, tick, "text", isfinite(value) ? tick_text(arena, value, unit) : "");
    }
}

static cJSON *place(bl_arena *arena, const bl_plot *plot, const axis *y,
                    const bl_plot_point *point) {
    uint64_t first = plot->points.items[0].position;
    uint64_t span = plot->points.items[plot->points.count - 1].position - first;
    double x = percent((double)(point->position - first) + 0.5, (double)span + 1);
    double steps = (y->logarithmic ? log10(point->value) : point->value) / y->step;
    cJSON *placed = bl_json_new(arena, cJSON_Object);
    bl_json_put_number(arena, placed, "x", x);
    bl_json_put_number(arena, placed, "y", percent(y->high - steps, y->high - y->low));
    bl_json_put_text(arena, placed, "text", point->label);
    bl_json_put_text(arena, placed, "anchor", bl_label_anchor(x / 100));
    return placed;
}

cJSON *bl_plot_figure(bl_arena *arena, const bl_plot *plot) {
    axis y = axis_of(plot);
    size_t count = plot->points.count;
    cJSON *figure = bl_json_new(arena, cJSON_Object);
    bl_json_put_text(arena, figure, "caption", plot->caption);
    bl_json_put_text(arena, figure, "unit", plot->unit && !is_time(plot->unit) ? plot->unit : NULL);
    bl_json_put_text(arena, figure, "from", plot->from);
    bl_json_put_text(arena, figure, "to", plot->to);
    bl_json_put_bool(arena, figure, "logarithmic", y.logarithmic);
    bl_json_put_bool(arena, figure, "crowded", count > CROWD);
    put_ticks(arena, bl_json_put_array(arena, figure, "ticks"), &y, plot->unit);
    cJSON *points = bl_json_put_array(arena, figure, "points");
    for (size_t i = 0; i < count; i++)
        bl_json_put(points, NULL, place(arena, plot, &y, &plot->points.items[i]));
    if (plot->marked)
        bl_json_put(figure, "marked", place(arena, plot, &y, plot->marked));
    return figure;
}

/* False for a run without a place in its group's order. */
static bool point_of(bl_arena *arena, const cJSON *run, const char *unit, bl_plot_point *point) {
    const cJSON *value = bl_json_get(run, "value");
    if (!cJSON_IsNumber(value) || !bl_json_as_uint(bl_json_get(run, "position"), &point->position))
        return false;
    point->value = value->valuedouble;
    point->label = bl_quantity_text(arena, point->value, unit);
    return true;
}

void bl_group_figure_put(bl_arena *arena, cJSON *model, const cJSON *group) {
    bl_plot plot = {.unit = bl_json_text(group, "unit")};
    bl_plot_point point;
    const cJSON *run = NULL;
    cJSON_ArrayForEach (run, bl_json_get(group, "curve")) {
        if (point_of(arena, run, plot.unit, &point))
            *BL_PUSH(&plot.points) = point;
    }
    if (plot.points.count == 0)
        return;
    uint64_t last = plot.points.items[plot.points.count - 1].position;
    if (point_of(arena, bl_json_get(group, "run"), plot.unit, &point) && point.position <= last)
        plot.marked = &point;
    plot.from = last > 1 ? "best" : NULL;
    plot.to = last > 1 ? "worst" : NULL;
    plot.caption =
        bl_arena_printf(arena, "%s run%s, by %s · %s", bl_grouped(last).text, last > 1 ? "s" : "",
                        bl_json_text(group, "metric"), bl_json_text(group, "statistic"));
    bl_json_put(model, "plot", bl_plot_figure(arena, &plot));
    free(plot.points.items);
}
