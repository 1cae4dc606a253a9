/* The one validator, for the importer, the server and the auditor. */
#ifndef BL_RECORD_VALIDATE_H
#define BL_RECORD_VALIDATE_H

#include "record/kind.h"
#include "record/problem.h"

typedef struct {
    const char *file; /* for messages, or NULL */
    /* The manifest's arena, to normalise it in place. With NULL, what is not normal is a problem.
     */
    bl_arena *normalise;
    bl_problems *problems;
    bl_problems *unknown; /* for kinds and fields that are not known; may be `problems` too */
} bl_validation;

/* Returns the manifest's kind. It is valid if neither list has grown. */
bl_kind bl_validate(const bl_validation *validation, cJSON *manifest);

/* Sorts a list of strings and drops the repeats. */
void bl_set_normalise(cJSON *list);

#endif
