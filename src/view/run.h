/* The part of a record's sheet that only runs have. */
#ifndef BL_VIEW_RUN_H
#define BL_VIEW_RUN_H

#include "view/compose.h"

/* Adds the headline and the summary, and the sections from identity to artifacts. */
void bl_sheet_run(bl_sheet *sheet, const cJSON *answer);

/* Rows for those whom the record is credited to. */
void bl_sheet_credit(bl_sheet *sheet, const cJSON *answer);

/* A row for one of the answer's `references`. NULL adds none. */
void bl_sheet_reference(bl_sheet *sheet, const cJSON *reference);

#endif
