/* The pace of checkpoints. Witnesses hold a log to a rate of requests, so every process that signs
 * notes in "<stem>.pace" when it last did, and how many intervals that used up. */
#ifndef BL_LOG_PACE_H
#define BL_LOG_PACE_H

#include "base/error.h"

/* Seconds until the next checkpoint may be signed, or 0. With `locked`, which says that the caller
 * holds the state's lock, a note that is damaged or dated in the future is dated now. */
double bl_pace_wait(const char *stem, double interval, bool locked);

/* Notes that `intervals` of them must pass from now. Hold the state's lock. */
BL_MUST_USE bl_status bl_pace_note(const char *stem, unsigned intervals, bl_error *error);

#endif
