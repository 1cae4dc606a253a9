/* "Did you mean": the known name that a mistyped word is nearest to. */
#ifndef BL_BASE_SPELLING_H
#define BL_BASE_SPELLING_H

#include <stddef.h>

/* Starts as {.word = typed}. */
typedef struct {
    const char *word;
    const char *nearest; /* the first of the best names so far, or NULL if none was close */
    size_t distance;
} bl_spelling;

/* A name is close if the word is its start, or about one slip in three letters away from it.
 * Letter case costs nothing. */
void bl_spelling_try(bl_spelling *spelling, const char *name);

#endif
