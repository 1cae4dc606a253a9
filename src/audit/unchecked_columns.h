/* Naming the tables and columns of an export that an audit could not check. */
#ifndef BL_AUDIT_UNCHECKED_COLUMNS_H
#define BL_AUDIT_UNCHECKED_COLUMNS_H

#include "base/map.h"
#include "record/report.h"

/* Starts as {0}. */
typedef struct {
    bl_map seen;
    BL_VECTOR(struct bl_unchecked_column) named; /* the first few hundred */
    bl_arena arena;
} bl_unchecked_columns;

/* `column` NULL stands for the whole table. `declared` says that it is known to be the site's own
 * word. */
void bl_unchecked_columns_add(bl_unchecked_columns *columns, const char *table, const char *column,
                              bool declared);

/* Adds a line for the declared columns, and one for the others. */
void bl_unchecked_columns_report(const bl_unchecked_columns *columns, bl_report *report);
void bl_unchecked_columns_free(bl_unchecked_columns *columns);

#endif
