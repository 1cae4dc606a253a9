/* Durations as people and harnesses write them, read by exact decimal arithmetic. */
#ifndef BL_RECORD_DURATION_H
#define BL_RECORD_DURATION_H

#include "base/bytes.h"

typedef enum {
    BL_DURATION_EXACT,
    BL_DURATION_MALFORMED,
    BL_DURATION_FRACTIONAL, /* not a whole number of nanoseconds; they are rounded half up */
    BL_DURATION_TOO_LONG,   /* 2^53 nanoseconds or more */
} bl_duration_reading;

/* Reads "0.008 ms", "7.2e+01ns", ".5 sec" or "2 min". */
bl_duration_reading bl_duration_parse(const char *text, uint64_t *nanoseconds);

/* A unit from "ns" to "seconds" is 10^this nanoseconds. -1 for any other. */
int bl_duration_power(bl_slice unit);

#endif
