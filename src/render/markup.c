#include "render/markup.h"

#include "base/text.h"
#include "render/tex.h"

#include <ctype.h>

#define BIBLIOGRAPHY_ROOM 32 /* digits */

static void add_plain(bl_buf *out, const char *text) {
    bl_buf_add_visible(out, bl_str(text));
}

static void add_escaped(bl_buf *out, const char *text, void (*escape)(bl_buf *out, char byte)) {
    bl_buf visible = {0};
    add_plain(&visible, text);
    for (size_t i = 0; i < visible.size; i++)
        escape(out, visible.data[i]);
    bl_buf_free(&visible);
}

static void escape_markdown(bl_buf *out, char byte) {
    /* A point could make a link of "www.example.org". */
    bool decimal = byte == '.' && out->size && isdigit((unsigned char)out->data[out->size - 1]);
    if (ispunct((unsigned char)byte) && !strchr(",;:%=+-", byte) && !decimal)
        bl_buf_add_byte(out, '\\');
    bl_buf_add_byte(out, byte);
}

/* A record's text must not start a line, where it could start a list. */
static void add_markdown(bl_buf *out, const char *text) {
    add_escaped(out, text, escape_markdown);
}

static void add_markdown_code(bl_buf *out, const char *text) {
    /* A code span knows no escapes, and a backtick would end it. */
    if (strchr(text, '`')) {
        add_markdown(out, text);
        return;
    }
    bl_buf_add_byte(out, '`');
    add_plain(out, text);
    bl_buf_add_byte(out, '`');
}

static void add_xml(bl_buf *out, const char *text) {
    bl_buf visible = {0};
    add_plain(&visible, text);
    bl_slice rest = bl_buf_slice(&visible);
    for (uint32_t rune = 0; bl_take_rune(&rest, &rune);) {
        /* XML 1.0, 2.2, forbids U+FFFE and U+FFFF in any form. */
        if (rune < 0x80 && strchr("<>&\"'", (int)rune))
            bl_buf_printf(out, "&#%u;", rune);
        else
            bl_buf_add_rune(out, (rune | 1) == 0xffff ? 0xfffd : rune);
    }
    bl_buf_free(&visible);
}

static void add_tex(bl_buf *out, const char *text) {
    bl_buf_add_tex(out, text, BIBLIOGRAPHY_ROOM);
}

const bl_markup bl_markup_plain = {.text = add_plain, .code = add_plain};
const bl_markup bl_markup_markdown = {.text = add_markdown, .code = add_markdown_code};
const bl_markup bl_markup_xml = {.text = add_xml, .code = add_xml};
const bl_markup bl_markup_tex = {.text = add_tex, .code = bl_buf_add_tex_code};
