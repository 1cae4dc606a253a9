#include "render/quantity.h"

#include "base/text.h"

#include <float.h>
#include <math.h>

#define GROUPED_MAX 1e15 /* larger numbers get an exponent */
#define RATIO_PLACES_MAX 6

/* With `places` decimals, less the zeros at their end. */
static const char *fixed_text(bl_arena *arena, double value, int places) {
    bl_slice decimals = bl_str(bl_arena_printf(arena, "%.*f", places, fabs(value))), whole;
    (void)bl_take_field(&decimals, '.', &whole);
    while (decimals.size && decimals.data[decimals.size - 1] == '0')
        decimals.size--;
    return bl_arena_printf(arena, "%s%s%s%.*s", value < 0 ? "-" : "",
                           bl_grouped(strtoull(whole.data, NULL, 10)).text,
                           decimals.size ? "." : "", BL_SLICE_ARGS(decimals));
}

static const char *digits_text(bl_arena *arena, double value, int more) {
    double size = fabs(value);
    if (size < 1 || size >= GROUPED_MAX)
        return bl_arena_printf(arena, "%.*g", 3 + more, value);
    return fixed_text(arena, value, more + (size < 1e4) + (size < 1e5));
}

const char *bl_number_text(bl_arena *arena, double value) {
    return digits_text(arena, value, 0);
}

bool bl_unit_is_scaled(const char *unit) {
    return strcmp(unit, "ns") == 0 || strcmp(unit, "s") == 0;
}

/* A time is rounded as KernelIndex does it, which would leave too little of a few nanoseconds. */
static bool is_rounded_time(double value, const char *unit) {
    return bl_unit_is_scaled(unit) && (unit[0] == 's' || fabs(value) >= 100);
}

const char *bl_quantity_text(bl_arena *arena, double value, const char *unit) {
    return bl_distinct_quantity_text(arena, value, value, unit);
}

const char *bl_distinct_quantity_text(bl_arena *arena, double value, double other,
                                      const char *unit) {
    if (is_rounded_time(value, unit))
        return bl_measure_text_beside(arena, &(bl_measure){.unit = unit, .value = value}, other);
    int more = 0;
    while (value != other && more < DBL_DECIMAL_DIG &&
           strcmp(digits_text(arena, value, more), digits_text(arena, other, more)) == 0)
        more++;
    return bl_arena_printf(arena, "%s %s", digits_text(arena, value, more),
                           bl_unit_text(arena, unit));
}

const char *bl_measurement_text(bl_arena *arena, const bl_measure *measure) {
    return bl_arena_printf(arena, "%s %s", bl_quantity_text(arena, measure->value, measure->unit),
                           bl_metric_text(arena, measure->metric, measure->statistic));
}

const char *bl_percent_text(bl_arena *arena, double fraction) {
    double percent = 100 * fraction;
    if (percent >= 10)
        return bl_arena_printf(arena, "%s%%", bl_number_text(arena, round(percent)));
    return bl_arena_printf(arena, "%.2g%%", percent);
}

const char *bl_ratio_text(bl_arena *arena, double ratio) {
    if (ratio >= 1000)
        return bl_arena_printf(arena, "%s×", bl_number_text(arena, round(ratio)));
    if (ratio < 0.1)
        return bl_arena_printf(arena, "%.2g×", ratio);
    int places = 2;
    while (ratio != 1 && places < RATIO_PLACES_MAX && fabs(ratio - 1) * pow(10, places) <= 0.5)
        places++;
    return bl_arena_printf(arena, "%.*f×", places, ratio);
}
