#include "input/ref_list.h"

#include "base/text.h"

#include <strings.h>

#define SEPARATORS " \t\r,;\""

static bool is_heading(const char *word) {
    static const char *const headings[] = {"run", "runs", "ref", "refs", "digest", "name"};
    for (size_t i = 0; i < BL_COUNT(headings); i++)
        if (strcasecmp(word, headings[i]) == 0)
            return true;
    return false;
}

/* The next word of a line, or NULL. */
static const char *take_word(bl_arena *arena, const char **line) {
    const char *start = *line + strspn(*line, SEPARATORS);
    size_t size = *start == '#' ? 0 : strcspn(start, SEPARATORS);
    *line = start + size;
    return size ? bl_arena_copy(arena, (bl_slice){.data = start, .size = size}) : NULL;
}

bl_status bl_ref_list_parse(bl_arena *arena, bl_slice text, const char *name, bl_ref_pairs *pairs,
                            bl_error *error) {
    if (!bl_text_valid(text) || memchr(text.data, '\0', text.size))
        return bl_fail(error, BL_NO, BL_E_FORMAT, "%s is not text; save it as UTF-8", name);
    size_t before = pairs->count;
    bl_slice rest = bl_text_skip_bom(text), bytes;
    for (uint64_t number = 1; bl_take_field(&rest, '\n', &bytes); number++) {
        const char *line = bl_arena_copy(arena, bytes), *run = take_word(arena, &line);
        if (!run || (pairs->count == before && is_heading(run)))
            continue;
        bl_ref_pair pair = {.run = run,
                            .baseline = take_word(arena, &line),
                            .place = bl_arena_printf(arena, "%s:%ju", name, (uintmax_t)number)};
        if (take_word(arena, &line))
            return bl_fail(error, BL_NO, BL_E_FORMAT,
                           "%s: expected a run and perhaps its baseline, but there is more; start "
                           "a comment with #",
                           pair.place);
        *BL_PUSH(pairs) = pair;
    }
    if (pairs->count == before)
        return bl_fail(error, BL_NO, BL_E_EMPTY, "%s names no run", name);
    return BL_OK;
}
