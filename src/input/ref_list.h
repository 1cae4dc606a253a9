/* A text file of REFs: on each line a run, and perhaps its baseline. */
#ifndef BL_INPUT_REF_LIST_H
#define BL_INPUT_REF_LIST_H

#include "base/arena.h"

typedef struct {
    const char *run, *baseline; /* the second may be NULL */
    const char *place;          /* "runs.txt:3", or NULL for one that came from no file */
} bl_ref_pair;

typedef BL_VECTOR(bl_ref_pair) bl_ref_pairs;

/* Adds the file's lines. Spaces, commas or semicolons part the two REFs, which may be in quotes.
 * It passes over blank lines, comments from "#" and a heading such as "run,baseline". BL_NO. */
BL_MUST_USE bl_status bl_ref_list_parse(bl_arena *arena, bl_slice text, const char *name,
                                        bl_ref_pairs *pairs, bl_error *error);

#endif
