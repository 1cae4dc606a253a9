/* Units and the names of metrics, as people write them. */
#ifndef BL_RECORD_WORDING_H
#define BL_RECORD_WORDING_H

#include "record/facts.h"

/* "tokens/s" for tokens_s, "GB/s" for gb_s. */
const char *bl_unit_text(bl_arena *arena, const char *unit);

/* NULL for NULL, and for a statistic that says nothing, as "unspecified" and "reported". */
const char *bl_statistic_text(const char *statistic);

/* "median latency", "output token throughput". `statistic` may be NULL. */
const char *bl_metric_text(bl_arena *arena, const char *metric, const char *statistic);

/* "median latency of 8.00 µs" */
const char *bl_published_text(bl_arena *arena, const bl_measure *measure);

#endif
