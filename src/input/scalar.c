#include "input/scalar.h"

#include "input/cut.h"
#include "json/number.h"

#include <math.h>

#define DIGITS "0123456789"

static const struct {
    int type;
    const char *spellings[5];
} words[] = {
    {cJSON_NULL, {"null", "Null", "NULL", "~", ""}}, {cJSON_True, {"true", "True", "TRUE"}},
    {cJSON_False, {"false", "False", "FALSE"}},      {cJSON_Invalid, {".nan", ".NaN", ".NAN"}},
    {cJSON_Invalid, {".inf", ".Inf", ".INF"}},       {cJSON_Invalid, {"-.inf", "-.Inf", "-.INF"}},
    {cJSON_Invalid, {"+.inf", "+.Inf", "+.INF"}},
};

static bool read_based(bl_slice text, const char *prefix, const char *digits, int base,
                       double *number) {
    if (!bl_take_literal(&text, prefix) || text.size == 0 || bl_skip_any(text, digits).size > 0)
        return false;
    *number = 0;
    for (size_t i = 0; i < text.size; i++) {
        char digit = text.data[i];
        *number = *number * base + (digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
    }
    return true;
}

/* YAML also allows a plus, leading zeros, and a point with digits on one side only. */
static bool read_decimal(bl_arena *arena, bl_slice text, double *number) {
    bl_slice sign = bl_take_any(&text, "+-"), whole = bl_take_any(&text, DIGITS),
             fraction = bl_str("");
    if (bl_take_literal(&text, "."))
        fraction = bl_take_any(&text, DIGITS);
    bl_slice exponent = text;
    if (text.size > 0 && (bl_take_any(&text, "eE").size != 1 || bl_take_any(&text, "+-").size > 1 ||
                          bl_take_any(&text, DIGITS).size == 0))
        return false;
    if (text.size > 0 || sign.size > 1 || whole.size + fraction.size == 0)
        return false;

    whole = bl_skip_any(whole, "0");
    bl_slice json = bl_str(bl_arena_printf(arena, "%s%s%.*s%s%.*s%.*s",
                                           bl_slice_is(sign, "-") ? "-" : "", whole.size ? "" : "0",
                                           BL_SLICE_ARGS(whole), fraction.size ? "." : "",
                                           BL_SLICE_ARGS(fraction), BL_SLICE_ARGS(exponent)));
    if (!bl_take_number(&json, number))
        *number = INFINITY;
    return true;
}

cJSON *bl_scalar_resolve(bl_arena *arena, bl_slice text) {
    for (size_t i = 0; i < BL_COUNT(words); i++)
        for (size_t j = 0; j < BL_COUNT(words[i].spellings) && words[i].spellings[j]; j++)
            if (bl_slice_is(text, words[i].spellings[j]))
                return words[i].type == cJSON_Invalid ? NULL : bl_json_new(arena, words[i].type);
    double number = 0;
    if (read_based(text, "0x", DIGITS "abcdefABCDEF", 16, &number) ||
        read_based(text, "0o", "01234567", 8, &number) || read_decimal(arena, text, &number))
        return isfinite(number) ? bl_json_new_number(arena, number) : NULL;
    return bl_json_new_text(arena, text);
}
