/* A sheet says what a person is shown of an answer, in plain text and in order. The terminal and
 * the web pages each lay sheets out in their own way, and neither chooses words.
 *
 *   sheet   = {title,
 *              alerts: [cell],      what nobody may miss, such as a retraction
 *              headline?: {value: "551.7", unit: "µs", statistic: "mean"},
 *              summary: [cell],     sentences under the title: the rank comes first
 *              sections: [section]}
 *   section = {id, title?, rows: [row], table?, paged?: true}
 *   row     = a cell, with `label` unless it is a sentence by itself
 *   table   = {columns: [{text, numeric?: true}], rows: [{cells: [cell], marked?: true}]}
 *   cell    = {text,
 *              ref?,   a REF of the record that it stands for: a full digest, or "@index"
 *              url?}   an https address
 *
 * Every text may come from a record, so a layout escapes all of them. */
#ifndef BL_VIEW_SHEET_H
#define BL_VIEW_SHEET_H

#include "json/tree.h"

/* Each takes the answer of the query of that name (query/query.h, query/find.h).
 *
 * A run's sections are identity, correctness, workload, measurements, protocol, environment,
 * artifacts, notes, corrections, relabels and log; a serving run has model and configuration in
 * place of correctness. Other kinds have identity, spec, relabels and log.
 * Corrections and relabels are left out where there are none. */
cJSON *bl_sheet_of_show(bl_arena *arena, const cJSON *answer);
cJSON *bl_sheet_of_group(bl_arena *arena, const cJSON *answer);
cJSON *bl_sheet_of_compare(bl_arena *arena, const cJSON *answer);
cJSON *bl_sheet_of_find(bl_arena *arena, const cJSON *answer);

/* Lays a sheet out for a terminal. */
void bl_sheet_write(bl_buf *out, const cJSON *sheet);

#endif
