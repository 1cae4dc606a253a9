/* Putting a sheet together, from the top down. */
#ifndef BL_VIEW_COMPOSE_H
#define BL_VIEW_COMPOSE_H

#include "view/sheet.h"
#include "view/words.h"

/* Each call adds to the latest section, table or line. */
typedef struct {
    bl_arena *arena;
    cJSON *json, *alerts, *summary, *sections, *section, *rows, *lines, *cells;
} bl_sheet;

bl_sheet bl_sheet_new(bl_arena *arena, const char *title);

/* Adds a cell to `alerts`, `summary`, `rows` or `cells`, and returns it. */
cJSON *bl_sheet_say(bl_sheet *sheet, cJSON *list, const char *format, ...) BL_PRINTF(3);

/* Makes a cell stand for a record. Either may be NULL. */
void bl_sheet_link(bl_sheet *sheet, cJSON *cell, const char *ref);

/* "@17", of an object with an `index`. */
const char *bl_sheet_index_ref(bl_sheet *sheet, const cJSON *entry);

/* `title` may be NULL. */
void bl_sheet_section(bl_sheet *sheet, const char *id, const char *title);

/* Adds a row, unless `text` is NULL, and returns it. An https address becomes a link. */
cJSON *bl_sheet_row(bl_sheet *sheet, const char *label, const char *text);

/* Adds a row for each member of `object`, and of the objects and lists of objects in it, labelled
 * by its path. Deeper values share a row. `except` names members to leave out, as " a b ". */
void bl_sheet_fields(bl_sheet *sheet, const cJSON *object, const char *except);

/* `columns` are separated by "|", and a numeric one starts with "#". */
void bl_sheet_table(bl_sheet *sheet, const char *columns);
void bl_sheet_line(bl_sheet *sheet, bool marked);

/* Adds a cell to the line, and returns it. NULL gives an empty one. */
cJSON *bl_sheet_cell(bl_sheet *sheet, const char *text);

#endif
