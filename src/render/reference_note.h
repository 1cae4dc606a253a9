/* The part of a reference that says what is claimed, by whom, and how to check it. */
#ifndef BL_RENDER_REFERENCE_NOTE_H
#define BL_RENDER_REFERENCE_NOTE_H

#include "render/markup.h"
#include "json/tree.h"

/* Adds the sentences about a citation or a table, without the last full stop. `digest` is false
 * where the reference prints a permalink that holds it. */
void bl_reference_note(bl_buf *out, bl_arena *arena, const bl_markup *markup, const cJSON *answer,
                       bool digest);

/* Adds the first few `names`, and `more` in place of the others. */
void bl_reference_names(bl_buf *out, bl_arena *arena, const bl_markup *markup, const cJSON *names,
                        const char *between, const char *more);

#endif
