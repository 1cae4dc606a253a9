#include "view/compose.h"

#include "base/text.h"

#define PARTS_SHOWN 100 /* of one field */

bl_sheet bl_sheet_new(bl_arena *arena, const char *title) {
    bl_sheet sheet = {arena, bl_json_new(arena, cJSON_Object)};
    bl_json_put_text(arena, sheet.json, "title", title);
    sheet.alerts = bl_json_put_array(arena, sheet.json, "alerts");
    sheet.summary = bl_json_put_array(arena, sheet.json, "summary");
    sheet.sections = bl_json_put_array(arena, sheet.json, "sections");
    return sheet;
}

cJSON *bl_sheet_say(bl_sheet *sheet, cJSON *list, const char *format, ...) {
    bl_buf text = {0};
    BL_BUF_FORMAT(&text, format);
    cJSON *cell = bl_json_put_object(sheet->arena, list, NULL);
    bl_json_put(cell, "text", bl_json_new_text(sheet->arena, bl_buf_slice(&text)));
    bl_buf_free(&text);
    return cell;
}

void bl_sheet_link(bl_sheet *sheet, cJSON *cell, const char *ref) {
    if (cell && ref)
        bl_json_put_text(sheet->arena, cell, "ref", ref);
}

const char *bl_sheet_index_ref(bl_sheet *sheet, const cJSON *entry) {
    return bl_arena_printf(sheet->arena, "@%ju", (uintmax_t)bl_count_at(entry, "index"));
}

void bl_sheet_section(bl_sheet *sheet, const char *id, const char *title) {
    sheet->section = bl_json_put_object(sheet->arena, sheet->sections, NULL);
    bl_json_put_text(sheet->arena, sheet->section, "id", id);
    if (title)
        bl_json_put_text(sheet->arena, sheet->section, "title", title);
    sheet->rows = bl_json_put_array(sheet->arena, sheet->section, "rows");
}

cJSON *bl_sheet_row(bl_sheet *sheet, const char *label, const char *text) {
    if (!text)
        return NULL;
    cJSON *row = bl_sheet_say(sheet, sheet->rows, "%s", text);
    bl_json_put_text(sheet->arena, row, "label", label);
    if (bl_slice_starts(bl_str(text), "https://") && !strchr(text, ' '))
        bl_json_put_text(sheet->arena, row, "url", text);
    return row;
}

static void add_field(bl_sheet *sheet, const cJSON *field) {
    bl_arena *arena = sheet->arena;
    if (!cJSON_IsObject(field) && !cJSON_IsObject(field->child)) {
        bl_sheet_row(sheet, field->string, bl_value_text(arena, field));
        return;
    }
    const cJSON *part = field->child;
    for (size_t position = 0; part && position < PARTS_SHOWN; part = part->next, position++)
        bl_sheet_row(sheet,
                     part->string ? bl_arena_printf(arena, "%s.%s", field->string, part->string)
                                  : bl_arena_printf(arena, "%s[%zu]", field->string, position),
                     bl_value_text(arena, part));
    if (part)
        bl_sheet_row(
            sheet, field->string,
            bl_arena_printf(arena, "and %s more, which the manifest has",
                            bl_grouped((uint64_t)(cJSON_GetArraySize(field) - PARTS_SHOWN)).text));
}

void bl_sheet_fields(bl_sheet *sheet, const cJSON *object, const char *except) {
    for (const cJSON *field = cJSON_IsObject(object) ? object->child : NULL; field;
         field = field->next)
        if (!strstr(except, bl_arena_printf(sheet->arena, " %s ", field->string)))
            add_field(sheet, field);
}

void bl_sheet_table(bl_sheet *sheet, const char *columns) {
    cJSON *table = bl_json_put_object(sheet->arena, sheet->section, "table");
    cJSON *headings = bl_json_put_array(sheet->arena, table, "columns");
    bl_slice rest = bl_str(columns), name;
    while (bl_take_field(&rest, '|', &name)) {
        bool numeric = bl_take_literal(&name, "#");
        cJSON *heading = bl_sheet_say(sheet, headings, "%.*s", BL_SLICE_ARGS(name));
        if (numeric)
            bl_json_put_bool(sheet->arena, heading, "numeric", true);
    }
    sheet->lines = bl_json_put_array(sheet->arena, table, "rows");
}

void bl_sheet_line(bl_sheet *sheet, bool marked) {
    cJSON *line = bl_json_put_object(sheet->arena, sheet->lines, NULL);
    sheet->cells = bl_json_put_array(sheet->arena, line, "cells");
    if (marked)
        bl_json_put_bool(sheet->arena, line, "marked", true);
}

cJSON *bl_sheet_cell(bl_sheet *sheet, const char *text) {
    return bl_sheet_say(sheet, sheet->cells, "%s", text ? text : "");
}
