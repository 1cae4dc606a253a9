#include "query/question.h"

#include <strings.h>

static bool is_filler(bl_slice word) {
    bl_slice fillers = bl_str("a an and are at best fastest for has held holds in is kernel "
                              "kernels leader leaders of on quickest record the what what's "
                              "what’s which who with");
    while (word.size && strchr("?,", word.data[word.size - 1]))
        word.size--;
    for (bl_slice filler; bl_take_field(&fillers, ' ', &filler);)
        if (filler.size == word.size && strncasecmp(filler.data, word.data, word.size) == 0)
            return true;
    return false;
}

const char *bl_question_keywords(bl_arena *arena, const char *text) {
    bl_buf kept = {0};
    bool dropped = false;
    for (bl_slice rest = bl_str(text ? text : ""), word; bl_take_field(&rest, ' ', &word);) {
        if (is_filler(word))
            dropped = true;
        else if (word.size)
            bl_buf_printf(&kept, "%s%.*s", kept.size ? " " : "", BL_SLICE_ARGS(word));
    }
    bl_slice keywords = bl_arena_adopt(arena, &kept);
    return dropped && keywords.size ? keywords.data : text;
}
