#include "render/layout_builder.h"

#include "base/text.h"

#define PARTS_SHOWN 100 /* of one field */

bl_layout bl_layout_new(bl_arena *arena, const char *title) {
    bl_layout layout = {.arena = arena, .json = bl_json_new(arena, cJSON_Object)};
    bl_json_put_text(arena, layout.json, "title", title);
    layout.alerts = bl_json_put_array(arena, layout.json, "alerts");
    layout.summary = bl_json_put_array(arena, layout.json, "summary");
    layout.facts = layout.rows = bl_json_put_array(arena, layout.json, "facts");
    layout.sections = bl_json_put_array(arena, layout.json, "sections");
    return layout;
}

cJSON *bl_layout_say(bl_layout *layout, cJSON *list, const char *format, ...) {
    bl_buf text = {0};
    BL_BUF_FORMAT(&text, format);
    cJSON *cell = bl_json_put_object(layout->arena, list, NULL);
    bl_json_put(cell, "text", bl_json_new_text(layout->arena, bl_buf_slice(&text)));
    bl_buf_free(&text);
    return cell;
}

void bl_layout_link(bl_layout *layout, cJSON *cell, const char *ref) {
    if (cell && ref)
        bl_json_put_text(layout->arena, cell, "ref", ref);
}

void bl_layout_link_page(bl_layout *layout, cJSON *cell, const char *route, const char *key,
                         const char *run) {
    if (!cell || !key)
        return;
    cJSON *page = bl_json_put_object(layout->arena, cell, "page");
    bl_json_put_text(layout->arena, page, "route", route);
    bl_json_put_text(layout->arena, page, "key", key);
    if (run)
        bl_json_put_text(layout->arena, page, "run", run);
}

void bl_layout_detail(bl_layout *layout, cJSON *cell, const char *text) {
    if (text && *text)
        bl_json_put_text(layout->arena, cell, "detail", text);
}

void bl_layout_warn(bl_layout *layout, cJSON *cell) {
    if (cell)
        bl_json_put_bool(layout->arena, cell, "warns", true);
}

const char *bl_layout_index_ref(bl_layout *layout, const cJSON *entry) {
    return bl_arena_printf(layout->arena, "@%ju", (uintmax_t)bl_count_at(entry, "index"));
}

void bl_layout_section(bl_layout *layout, const char *id, const char *title) {
    layout->section = bl_json_put_object(layout->arena, layout->sections, NULL);
    bl_json_put_text(layout->arena, layout->section, "id", id);
    if (title)
        bl_json_put_text(layout->arena, layout->section, "title", title);
    layout->rows = bl_json_put_array(layout->arena, layout->section, "rows");
}

cJSON *bl_layout_row(bl_layout *layout, const char *label, const char *text) {
    if (!text)
        return NULL;
    cJSON *row = bl_layout_say(layout, layout->rows, "%s", text);
    bl_json_put_text(layout->arena, row, "label", label);
    if (bl_slice_starts(bl_str(text), "https://") && !strchr(text, ' '))
        bl_json_put_text(layout->arena, row, "url", text);
    return row;
}

static void add_field(bl_layout *layout, const cJSON *field) {
    bl_arena *arena = layout->arena;
    if (!cJSON_IsObject(field) && !cJSON_IsObject(field->child)) {
        const char *text = bl_value_text(arena, field);
        bl_layout_row(layout, field->string,
                      strcmp(text, "unspecified") == 0 ? "not stated" : text);
        return;
    }
    const cJSON *part = field->child;
    for (size_t position = 0; part && position < PARTS_SHOWN; part = part->next, position++)
        bl_layout_row(layout,
                      part->string ? bl_arena_printf(arena, "%s.%s", field->string, part->string)
                                   : bl_arena_printf(arena, "%s[%zu]", field->string, position),
                      bl_value_text(arena, part));
    if (part)
        bl_layout_row(
            layout, field->string,
            bl_arena_printf(arena, "and %s more, which the manifest has",
                            bl_grouped((uint64_t)(cJSON_GetArraySize(field) - PARTS_SHOWN)).text));
}

void bl_layout_fields(bl_layout *layout, const cJSON *object, const char *except) {
    for (const cJSON *field = cJSON_IsObject(object) ? object->child : NULL; field;
         field = field->next)
        if (!strstr(except, bl_arena_printf(layout->arena, " %s ", field->string)))
            add_field(layout, field);
}

void bl_layout_table(bl_layout *layout, const char *columns) {
    cJSON *table = bl_json_put_object(layout->arena, layout->section, "table");
    cJSON *headings = bl_json_put_array(layout->arena, table, "columns");
    bl_slice rest = bl_str(columns), name;
    while (bl_take_field(&rest, '|', &name)) {
        bool numeric = bl_take_literal(&name, "#");
        cJSON *heading = bl_layout_say(layout, headings, "%.*s", BL_SLICE_ARGS(name));
        if (numeric)
            bl_json_put_bool(layout->arena, heading, "numeric", true);
    }
    layout->lines = bl_json_put_array(layout->arena, table, "rows");
}

void bl_layout_line(bl_layout *layout, bool marked) {
    cJSON *line = bl_json_put_object(layout->arena, layout->lines, NULL);
    layout->cells = bl_json_put_array(layout->arena, line, "cells");
    if (marked)
        bl_json_put_bool(layout->arena, line, "marked", true);
}

cJSON *bl_layout_cell(bl_layout *layout, const char *text) {
    return bl_layout_say(layout, layout->cells, "%s", text ? text : "");
}
