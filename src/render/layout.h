/* A layout says what a person is shown of an answer, in plain text and in order. The terminal and
 * the web pages each draw layouts in their own way, and neither chooses words.
 *
 *   layout  = {title,
 *              alerts: [cell],      what nobody may miss, such as a retraction
 *              headline?: {value: "551.7", unit: "µs", statistic: "mean"},
 *              summary: [cell],     sentences under the title: the rank comes first
 *              facts: [row],        under those: who, on what, and what others found
 *              sections: [section]}
 *   section = {id, title?, rows: [row], table?, paged?: true}
 *   row     = a cell, with `label` unless it is a sentence by itself
 *   table   = {columns: [{text, numeric?: true}], rows: [{cells: [cell], marked?: true}]}
 *   cell    = {text,
 *              detail?,    a second line, in a table
 *              warns?: true,
 *              ref?,       a REF of the record that it stands for: a full digest, or "@index"
 *              url?,       an https address
 *              page?: {route, key, run?}}   another page that it leads to; web/link.h has the
 * routes
 *
 * Every text may come from a record, so a layout escapes all of them. */
#ifndef BL_RENDER_LAYOUT_H
#define BL_RENDER_LAYOUT_H

#include "json/tree.h"

#endif
