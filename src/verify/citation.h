/* The citation: a record, what it refers to and what corrects it, proven under one checkpoint.
 * bl_verify reads it. */
#ifndef BL_VERIFY_CITATION_H
#define BL_VERIFY_CITATION_H

#include "tlog/merkle.h"
#include "json/tree.h"

#define BL_CITATION_FORMAT "benchlog-citation/v1"

/* A leaf and its proof: an entry's manifest in the log, or a row in a Standings entry's tree. */
typedef struct {
    uint64_t index;
    const cJSON *value;
    bl_proof proof;
} bl_proven;

/* With no entry yet. `permalink` and `accessed` are left out where NULL. */
cJSON *bl_citation_new(bl_arena *arena, const bl_hash *subject, const char *permalink,
                       const char *accessed, bl_slice checkpoint);

/* Add the subject first, then what it refers to, directly or not, and its Corrections, each digest
 * once. Every required reference must be among them. Values are copied. */
void bl_citation_add(bl_arena *arena, cJSON *citation, const bl_proven *entry);
void bl_citation_add_standing(bl_arena *arena, cJSON *citation, const bl_proven *standings,
                              const bl_proven *row);

/* As a file: compact, with a line for each member and each entry. */
void bl_citation_write(bl_buf *out, const cJSON *citation);

#endif
