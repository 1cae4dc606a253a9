/* The formats of single values in a manifest. */
#ifndef BL_RECORD_FORMAT_H
#define BL_RECORD_FORMAT_H

#include "json/tree.h"

typedef enum {
    BL_FORMAT_TEXT,
    BL_FORMAT_TOKEN,
    BL_FORMAT_SLUG,
    BL_FORMAT_NAME,
    BL_FORMAT_EXPRESSION,
    BL_FORMAT_COMMIT,
    BL_FORMAT_DIGEST,
    BL_FORMAT_ROOT,
    BL_FORMAT_URL,
    BL_FORMAT_INSTANT,
    BL_FORMAT_BOOLEAN,
    BL_FORMAT_INTEGER,
    BL_FORMAT_NATURAL,
    BL_FORMAT_COUNT,
    BL_FORMAT_NUMBER,
    BL_FORMAT_NON_NEGATIVE,
    BL_FORMAT_POSITIVE,
    BL_FORMAT_RATIO,
    BL_FORMAT_DURATION, /* normalised, so a number */
    BL_FORMAT_DIMENSION,
    BL_FORMAT_NUMBER_OR_TEXT,
} bl_format;

bool bl_format_accepts(bl_format format, const cJSON *value);

/* What to write after "expected". */
const char *bl_format_description(bl_format format);

typedef enum {
    BL_DURATION_EXACT,
    BL_DURATION_MALFORMED,
    BL_DURATION_FRACTIONAL, /* not a whole number of nanoseconds */
    BL_DURATION_TOO_LONG,   /* 2^53 nanoseconds or more */
} bl_duration_reading;

/* Reads "0.008 ms" by exact decimal arithmetic. */
bl_duration_reading bl_duration_parse(const char *text, uint64_t *nanoseconds);

#endif
