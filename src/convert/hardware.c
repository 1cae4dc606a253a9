#include "convert/hardware.h"

#include "convert/names.h"
#include "input/cut.h"

static bool has_word(const char *slug, bl_slice word) {
    for (bl_slice rest = bl_str(slug), own; bl_take_field(&rest, '-', &own);)
        if (bl_slice_equal(own, word))
            return true;
    return false;
}

const char *bl_hardware_vendor(bl_arena *arena, const char *product) {
    static const struct {
        const char *word, *vendor;
    } brands[] = {{"nvidia", "nvidia"}, {"geforce", "nvidia"}, {"tesla", "nvidia"},
                  {"quadro", "nvidia"}, {"amd", "amd"},        {"radeon", "amd"},
                  {"instinct", "amd"},  {"intel", "intel"},    {"apple", "apple"}};
    const char *slug = bl_name_slug(arena, product);
    for (size_t i = 0; i < BL_COUNT(brands); i++)
        if (has_word(slug, bl_str(brands[i].word)))
            return brands[i].vendor;
    return NULL;
}

static bool words_within(const char *part, const char *whole) {
    for (bl_slice rest = bl_str(part), word; bl_take_field(&rest, '-', &word);)
        if (!bl_slice_is(word, "nvidia") && !has_word(whole, word))
            return false;
    return true;
}

bool bl_hardware_agrees(bl_arena *arena, const char *first, const char *second) {
    /* Each of these makes another device of the name before it. */
    static const char *const variants[] = {"ti", "super", "laptop", "xt", "xtx", "ada"};
    first = bl_name_slug(arena, first);
    second = bl_name_slug(arena, second);
    for (size_t i = 0; i < BL_COUNT(variants); i++)
        if (has_word(first, bl_str(variants[i])) != has_word(second, bl_str(variants[i])))
            return false;
    return words_within(first, second) || words_within(second, first);
}

const char *bl_hardware_parse(const char *text, uint64_t *count) {
    bl_slice rest = bl_str(text), digits = bl_take_any(&rest, "0123456789");
    rest = bl_skip_any(rest, " ");
    bool times = bl_take_literal(&rest, "x") || bl_take_literal(&rest, "×");
    rest = bl_skip_any(rest, " ");
    if (times && rest.size > 0 && bl_decimal_parse(digits, count) && *count > 0)
        return rest.data;
    *count = 0;
    return text;
}
