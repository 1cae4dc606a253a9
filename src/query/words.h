/* The words of a filter, and the entries whose own terms hold them. */
#ifndef BL_QUERY_WORDS_H
#define BL_QUERY_WORDS_H

#include "query/filter.h"
#include "query/search.h"

typedef struct {
    bl_bits *own;    /* the entries that hold a word */
    bl_bits *shared; /* those of them that hold it for the records that name them too */
} bl_hits;

typedef struct {
    bl_slice text;  /* as a term has it, and ending in a NUL */
    uint32_t terms; /* a bit for each bl_term that it may be in */
    bool whole;     /* it must be all of a term */
    bool operation; /* it may also be an operation's digest */
    bl_hits hits;   /* once it has been looked for */
} bl_word;

typedef BL_VECTOR(bl_word) bl_words;

/* Adds each word of the filter's texts. The caller frees `words->items`. */
void bl_words_of(bl_arena *arena, const bl_filter *filter, bl_words *words);

/* Looks for the words in one pass over the terms. Free their hits on failure too. */
BL_MUST_USE bl_status bl_words_find(bl_search *search, bl_word *words, size_t count,
                                    bl_error *error);

void bl_hits_free(bl_hits *hits);

#endif
