/* All that ranking, under any policy, reads of one run. The store keeps it, so that a group is
 * ranked without parsing a manifest. */
#ifndef BL_RECORD_SCORE_H
#define BL_RECORD_SCORE_H

#include "record/facts.h"

/* Stores keep these numbers. */
enum {
    BL_SCORE_KERNEL = 1 << 0,        /* a BenchmarkRun */
    BL_SCORE_PASSED = 1 << 1,        /* or for a serving run, valid */
    BL_SCORE_SOURCE_NATIVE = 1 << 2, /* it has sourceNative */
    BL_SCORE_MEASURED = 1 << 3,      /* it has `central` */
    BL_SCORE_INTERVAL = 1 << 4,      /* it has `low` and `high` */
    BL_SCORE_MEAN = 1 << 5,          /* `central` is a timing's mean, */
    BL_SCORE_MEDIAN = 1 << 6,        /* or its median */
    BL_SCORE_NAMES_TAIL = 1 << 7,    /* its primaryStatistic is p05, p95, minimum or maximum */
    BL_SCORE_TAIL = 1 << 8,          /* it has that member, as `tail` */
    BL_SCORE_TIME = 1 << 9,          /* its values are durations */
    BL_SCORE_DESCENDING = 1 << 10,   /* bl_higher_is_better */
};

/* Stores keep this layout, which has no padding. What a run lacks is zero. */
typedef struct {
    bl_hash group;
    bl_hash implementation; /* of a serving run: its configuration */
    double central;         /* a timing's mean or median, else the first measurement */
    double tail;
    double low, high;         /* confidence95 */
    int64_t observed_seconds; /* observedAt, since 1970 */
    uint32_t observed_nanoseconds;
    uint32_t flags;
} bl_score;

typedef struct {
    int64_t seconds; /* since 1970 */
    uint32_t nanoseconds;
} bl_instant;

/* Reads "2026-04-14T21:45:24.5Z", perhaps without its fraction or its seconds. */
bl_instant bl_instant_of(const char *text);

/* From a run of either kind. */
bl_score bl_score_of(const bl_record *run);

#define BL_MEASUREMENTS_MAX 64 /* of a serving run, by its schema */

/* A serving run's measurements, any of which can order its group. */
typedef struct {
    size_t count;
    struct bl_keyed_value {
        uint64_t key; /* bl_measure_key */
        double value;
    } items[BL_MEASUREMENTS_MAX];
} bl_measurements;

/* Equal for measures of the same metric, statistic and unit. */
uint64_t bl_measure_key(const bl_measure *measure);

/* None for a record that is no serving run. */
void bl_measurements_of(const bl_record *record, bl_measurements *measurements);

#endif
