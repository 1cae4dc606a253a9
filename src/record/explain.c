#include "record/explain.h"

#include "base/text.h"
#include "json/write.h"

#include <inttypes.h>
#include <math.h>

#define SHOWN_MAX 80 /* bytes of a key or a string; a digest fits */

static void add_shortened(bl_buf *out, const char *text) {
    bl_slice whole = bl_str(text), shown = bl_text_cut(whole, SHOWN_MAX);
    bl_buf_add_visible(out, shown);
    if (shown.size < whole.size)
        bl_buf_add_str(out, "…");
}

static void add_path(bl_buf *out, const bl_trail *trail) {
    if (!trail->parent)
        return;
    add_path(out, trail->parent);
    if (!trail->value->string) {
        bl_buf_printf(out, "[%zu]", trail->position);
        return;
    }
    if (trail->parent->parent)
        bl_buf_add_byte(out, '.');
    add_shortened(out, trail->value->string);
}

void bl_explain_place(bl_buf *out, const char *file, const bl_trail *trail) {
    uint64_t line = bl_json_line(trail->value);
    for (const bl_trail *step = trail->parent; step && line == 0; step = step->parent)
        line = bl_json_line(step->value);
    if (file && line > 0)
        bl_buf_printf(out, "%s:%" PRIu64 ": ", file, line);
    else if (file)
        bl_buf_printf(out, "%s: ", file);
    add_path(out, trail);
    if (trail->parent)
        bl_buf_add_str(out, ": ");
}

void bl_explain_value(bl_buf *out, const cJSON *value) {
    if (value->type == cJSON_String) {
        bl_buf_add_byte(out, '"');
        add_shortened(out, value->valuestring);
        bl_buf_add_byte(out, '"');
        if (strlen(value->valuestring) > SHOWN_MAX)
            bl_buf_printf(out, " (%s characters)",
                          bl_grouped(bl_text_units(bl_str(value->valuestring))).text);
    } else if (value->type == cJSON_Array) {
        int count = cJSON_GetArraySize(value);
        bl_buf_printf(out, "a list of %d item%s", count, count == 1 ? "" : "s");
    } else if (value->type == cJSON_Object) {
        bl_buf_add_str(out, "an object");
    } else if (value->type == cJSON_Number && !isfinite(value->valuedouble)) {
        bl_buf_add_str(out, "a number that is not finite");
    } else {
        bl_buf_add_str(out, value->type == cJSON_Number ? "the number " : "");
        bl_json_write_canonical(out, value);
    }
}

static void add_bounds(bl_buf *out, const bl_shape *shape, const char *unit) {
    if (shape->least > 0 && shape->least == shape->most)
        bl_buf_printf(out, " of %d %s", shape->most, unit);
    else if (shape->least > 0 && shape->most > 0)
        bl_buf_printf(out, " of %d to %s %s", shape->least, bl_grouped(shape->most).text, unit);
    else if (shape->most > 0)
        bl_buf_printf(out, " (at most %s %s)", bl_grouped(shape->most).text, unit);
    else if (shape->least > 0)
        bl_buf_printf(out, " of %d or more %s", shape->least, unit);
}

void bl_explain_shape(bl_buf *out, const bl_shape *shape) {
    if (shape->structure == BL_SHAPE_VALUE) {
        bl_buf_add_str(out, bl_value_description(shape->format));
        add_bounds(out, shape, "characters");
    } else if (shape->structure == BL_SHAPE_CHOICE) {
        for (size_t i = 0; shape->choices[i]; i++) {
            const char *between = shape->choices[i + 1] ? ", " : " or ";
            bl_buf_printf(out, "%s%s", i > 0 ? between : "", shape->choices[i]);
        }
    } else if (shape->structure == BL_SHAPE_OBJECT || shape->structure == BL_SHAPE_MAP) {
        bl_buf_add_str(out, "an object");
    } else {
        bl_buf_add_str(out, "a list");
        add_bounds(out, shape, "items");
    }
}
