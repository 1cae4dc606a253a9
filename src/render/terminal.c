#include "render/terminal.h"

#include "base/text.h"

#define LABEL_WIDTH_MAX 44
#define CELL_WIDTH_MAX 64
#define COLUMNS_MAX 8

/* Adds the text at `key`, safely, and gives its width in characters. With `out` NULL it only
 * measures. */
static size_t add_text(bl_buf *out, const cJSON *object, const char *key) {
    const char *text = bl_json_text(object, key);
    bl_buf visible = {0};
    bl_buf_add_visible(&visible, bl_str(text ? text : ""));
    size_t width = bl_text_units(bl_buf_slice(&visible));
    if (out)
        bl_buf_add(out, bl_buf_slice(&visible));
    bl_buf_free(&visible);
    return width;
}

static void pad(bl_buf *out, size_t used, size_t width) {
    bl_buf_printf(out, "%*s", (int)(width - BL_MIN(used, width)), "");
}

static void end_line(bl_buf *out) {
    size_t size = out->size;
    while (size > 0 && out->data[size - 1] == ' ')
        size--;
    bl_buf_truncate(out, size);
    bl_buf_add_byte(out, '\n');
}

/* A terminal has no links, so the REF is spelt out unless the text has it already. */
static void add_sentence(bl_buf *out, const cJSON *cell) {
    add_text(out, cell, "text");
    const char *ref = bl_json_text(cell, "ref");
    bl_slice start = bl_slice_part(bl_str(ref ? ref : ""), 0, strlen("sha256:4a8d4a411bb3"));
    const char *text = bl_json_text(cell, "text");
    if (ref && !memmem(text, strlen(text), start.data, start.size)) {
        bl_buf_add_str(out, "  (");
        bl_buf_add_visible(out, start);
        bl_buf_add_str(out, ref[start.size] ? "…)" : ")");
    }
    end_line(out);
}

static void add_rows(bl_buf *out, const cJSON *rows) {
    const cJSON *row = NULL;
    size_t width = 0;
    cJSON_ArrayForEach (row, rows) {
        size_t label = add_text(NULL, row, "label");
        width = label <= LABEL_WIDTH_MAX ? BL_MAX(width, label) : width;
    }
    cJSON_ArrayForEach (row, rows) {
        bl_buf_add_str(out, "  ");
        if (bl_json_get(row, "label")) {
            pad(out, add_text(out, row, "label"), width);
            bl_buf_add_str(out, "  ");
        }
        add_sentence(out, row);
    }
}

static void measure_cells(const cJSON *cells, size_t *widths) {
    const cJSON *cell = cells->child;
    for (size_t i = 0; cell && i < COLUMNS_MAX; i++, cell = cell->next) {
        size_t width = BL_MAX(add_text(NULL, cell, "text"), add_text(NULL, cell, "detail"));
        widths[i] = BL_MAX(widths[i], BL_MIN(width, CELL_WIDTH_MAX));
    }
}

/* Adds the line of the cells' `key`: their texts, or their details. */
static void add_cells(bl_buf *out, const cJSON *columns, const size_t *widths, const cJSON *cells,
                      const char *key, bool marked) {
    const cJSON *column = columns->child, *cell = cells->child;
    bl_buf_add_str(out, marked ? "> " : "  ");
    for (size_t i = 0; column && cell && i < COLUMNS_MAX; i++) {
        bool numeric = bl_json_get(column, "numeric");
        if (numeric)
            pad(out, add_text(NULL, cell, key), widths[i]);
        size_t used = add_text(out, cell, key);
        pad(out, numeric ? widths[i] : used, widths[i]);
        bl_buf_add_str(out, "  ");
        column = column->next;
        cell = cell->next;
    }
    end_line(out);
}

static bool has_details(const cJSON *cells) {
    const cJSON *cell = cells->child;
    while (cell && !bl_json_get(cell, "detail"))
        cell = cell->next;
    return cell;
}

static void add_table(bl_buf *out, const cJSON *table) {
    const cJSON *columns = bl_json_get(table, "columns"), *row = NULL;
    size_t widths[COLUMNS_MAX] = {0};
    measure_cells(columns, widths);
    cJSON_ArrayForEach (row, bl_json_get(table, "rows"))
        measure_cells(bl_json_get(row, "cells"), widths);
    add_cells(out, columns, widths, columns, "text", false);
    cJSON_ArrayForEach (row, bl_json_get(table, "rows")) {
        const cJSON *cells = bl_json_get(row, "cells");
        add_cells(out, columns, widths, cells, "text", bl_json_get(row, "marked"));
        if (has_details(cells))
            add_cells(out, columns, widths, cells, "detail", false);
    }
}

void bl_layout_write(bl_buf *out, const cJSON *layout) {
    const cJSON *part = NULL, *headline = bl_json_get(layout, "headline");
    add_text(out, layout, "title");
    end_line(out);
    cJSON_ArrayForEach (part, bl_json_get(layout, "alerts")) {
        bl_buf_add_str(out, "!! ");
        add_sentence(out, part);
    }
    if (headline) {
        bl_buf_add_str(out, "\n ");
        cJSON_ArrayForEach (part, headline) {
            bl_buf_add_byte(out, ' ');
            add_text(out, headline, part->string);
        }
        end_line(out);
    }
    add_rows(out, bl_json_get(layout, "summary"));
    if (bl_json_get(layout, "facts")->child)
        end_line(out);
    add_rows(out, bl_json_get(layout, "facts"));
    cJSON_ArrayForEach (part, bl_json_get(layout, "sections")) {
        end_line(out);
        if (add_text(out, part, "title"))
            end_line(out);
        add_rows(out, bl_json_get(part, "rows"));
        if (bl_json_get(part, "table"))
            add_table(out, bl_json_get(part, "table"));
    }
}
