#include "audit/unchecked_columns.h"

#include "base/text.h"

#define MOST_NAMED 400
#define NAME_SHOWN 60

typedef struct bl_unchecked_column {
    const char *table, *column;
    bool declared;
} unchecked;

static const char *keep(bl_arena *arena, const char *name) {
    return name ? bl_arena_copy(arena, bl_text_cut(bl_str(name), NAME_SHOWN)) : NULL;
}

void bl_unchecked_columns_add(bl_unchecked_columns *columns, const char *table, const char *column,
                              bool declared) {
    bl_slice parts[] = {{.data = table, .size = strlen(table) + 1}, bl_str(column ? column : "")};
    bl_hash key = bl_sha256_parts(parts, BL_COUNT(parts));
    if ((*bl_map_put(&columns->seen, &key, 0))++ == 0 && columns->named.count < MOST_NAMED)
        *BL_PUSH(&columns->named) = (unchecked){.table = keep(&columns->arena, table),
                                                .column = keep(&columns->arena, column),
                                                .declared = declared};
}

static bool listed_together(const unchecked *a, const unchecked *b) {
    return a->declared == b->declared && a->column && b->column && strcmp(a->table, b->table) == 0;
}

/* "workloads (createdAt), artifacts (id, uri), all of labels" */
static void add_names(bl_buf *out, const bl_unchecked_columns *columns, bool declared) {
    const unchecked *named = columns->named.items;
    for (size_t i = 0; i < columns->named.count; i++) {
        bool done = named[i].declared != declared;
        for (size_t j = 0; j < i && !done; j++)
            done = listed_together(&named[i], &named[j]);
        if (done)
            continue;
        bl_buf_printf(out, "%s%s%s", out->size ? ", " : "", named[i].column ? "" : "all of ",
                      named[i].table);
        for (size_t j = i; j < columns->named.count; j++)
            if (listed_together(&named[i], &named[j]))
                bl_buf_printf(out, "%s%s", j == i ? " (" : ", ", named[j].column);
        bl_buf_add_str(out, named[i].column ? ")" : "");
    }
}

void bl_unchecked_columns_report(const bl_unchecked_columns *columns, bl_report *report) {
    bl_buf own = {0}, others = {0};
    add_names(&own, columns, true);
    add_names(&others, columns, false);
    if (columns->seen.count > columns->named.count)
        bl_buf_printf(&others, ", and %s more",
                      bl_grouped(columns->seen.count - columns->named.count).text);
    if (own.size > 0)
        bl_report_add(report, BL_UNCHECKED, "columns", BL_ABOUT_NOTHING,
                      "what is the site's own word, in some rows or all: %s", own.data);
    if (others.size > 0)
        bl_report_add(report, BL_UNCHECKED, "columns", BL_ABOUT_NOTHING,
                      "what this version does not know, or the export does not hold the records "
                      "for: %s",
                      others.data);
    bl_buf_free(&own);
    bl_buf_free(&others);
}

void bl_unchecked_columns_free(bl_unchecked_columns *columns) {
    bl_map_free(&columns->seen);
    free(columns->named.items);
    bl_arena_free(&columns->arena);
}
