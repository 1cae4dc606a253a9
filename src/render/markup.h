/* How each kind of document keeps a record's text from being read as markup. */
#ifndef BL_RENDER_MARKUP_H
#define BL_RENDER_MARKUP_H

#include "base/bytes.h"

/* Both add one line, with controls shown as escapes. `code` sets off a digest or a key. */
typedef struct {
    void (*text)(bl_buf *out, const char *text);
    void (*code)(bl_buf *out, const char *text);
} bl_markup;

/* The last is for the width of a bibliography in two columns. */
extern const bl_markup bl_markup_plain, bl_markup_markdown, bl_markup_xml, bl_markup_tex;

#endif
