#include "benchlog/common/answers.h"

#include "render/terminal.h"

void cli_render_layout(bl_buf *out, const cJSON *result,
                       cJSON *(*describe)(bl_arena *, const cJSON *)) {
    bl_arena arena = {0};
    bl_layout_write(out, describe(&arena, result));
    bl_arena_free(&arena);
}

void cli_render_next(bl_buf *out, const cJSON *result, const char *option) {
    uint64_t next = 0;
    if (bl_json_as_uint(bl_json_get(result, "next"), &next))
        bl_buf_printf(out, "\nFor more, pass %s %ju or a larger --limit.\n", option,
                      (uintmax_t)next);
}

void cli_render_text(bl_buf *out, const cJSON *result) {
    bl_buf_add_str(out, bl_json_text(result, "text"));
}
