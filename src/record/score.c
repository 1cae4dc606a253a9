#include "record/score.h"

#define DAY 86400

/* The number in `width` digits at `at`. Other bytes, and those past the end, count as zeros. */
static int64_t digits_at(bl_slice text, size_t at, size_t width) {
    int64_t number = 0;
    for (size_t i = at; i < at + width; i++) {
        bool digit = i < text.size && text.data[i] >= '0' && text.data[i] <= '9';
        number = number * 10 + (digit ? text.data[i] - '0' : 0);
    }
    return number;
}

/* Counts years from March, which puts the leap day last, and from -400, which keeps them positive.
 */
static int64_t day_number(int64_t year, int64_t month, int64_t day) {
    year += 400 - (month < 3);
    return year * 365 + year / 4 - year / 100 + year / 400 + ((month + 9) % 12 * 153 + 2) / 5 + day;
}

bl_instant bl_instant_of(const char *text) {
    bl_slice at = bl_str(text);
    int64_t days = day_number(digits_at(at, 0, 4), digits_at(at, 5, 2), digits_at(at, 8, 2)) -
                   day_number(1970, 1, 1);
    int64_t time = digits_at(at, 11, 2) * 3600 + digits_at(at, 14, 2) * 60 + digits_at(at, 17, 2);
    return (bl_instant){.seconds = days * DAY + time,
                        .nanoseconds = (uint32_t)digits_at(at, 20, 9)};
}

static void set_timing(bl_score *score, const cJSON *timing, const bl_measure *central) {
    const cJSON *latency = bl_json_get(timing, "latencyNs");
    const char *named = bl_json_text(timing, "primaryStatistic");
    score->flags |= strcmp(central->statistic, "mean") == 0 ? BL_SCORE_MEAN : BL_SCORE_MEDIAN;
    if (bl_statistic_is_tail(named)) {
        const cJSON *tail = bl_json_get(latency, named);
        score->flags |= BL_SCORE_NAMES_TAIL | (tail ? BL_SCORE_TAIL : 0);
        score->tail = tail ? tail->valuedouble : 0;
    }
    const cJSON *interval = bl_json_get(latency, "confidence95");
    if (interval) {
        score->flags |= BL_SCORE_INTERVAL;
        score->low = interval->child->valuedouble;
        score->high = interval->child->next->valuedouble;
    }
}

bl_score bl_score_of(const bl_record *run) {
    bool kernel = run->kind == BL_KIND_RUN;
    const char *status = bl_json_text(run->spec, "status");
    bool passed = status && strcmp(status, kernel ? "passed" : "valid") == 0;
    bl_score score = {.group = run->group,
                      .flags = (kernel ? BL_SCORE_KERNEL : 0U) | (passed ? BL_SCORE_PASSED : 0U) |
                               (run->source ? BL_SCORE_SOURCE_NATIVE : 0U)};
    const bl_hash *implementation =
        bl_record_reference(run, kernel ? BL_ROLE_IMPLEMENTATION : BL_ROLE_CONFIGURATION);
    if (implementation)
        score.implementation = *implementation;
    const char *observed = bl_json_text(run->spec, "observedAt");
    bl_instant instant = observed ? bl_instant_of(observed) : (bl_instant){0};
    score.observed_seconds = instant.seconds;
    score.observed_nanoseconds = instant.nanoseconds;

    bl_measure central;
    if (!bl_central_measure(run, &central))
        return score;
    score.central = central.value;
    score.flags |= BL_SCORE_MEASURED | (bl_unit_is_time(central.unit) ? BL_SCORE_TIME : 0U) |
                   (bl_higher_is_better(&central) ? BL_SCORE_DESCENDING : 0U);
    const cJSON *timing = bl_json_get(run->spec, "timing");
    if (kernel && timing)
        set_timing(&score, timing, &central);
    return score;
}

uint64_t bl_measure_key(const bl_measure *measure) {
    bl_slice parts[] = {bl_str(measure->metric), bl_str(":"), bl_str(measure->statistic),
                        bl_str(":"), bl_str(measure->unit)};
    bl_hash hash = bl_sha256_parts(parts, BL_COUNT(parts));
    uint64_t key;
    memcpy(&key, &hash, sizeof key);
    return key;
}

void bl_measurements_of(const bl_record *record, bl_measurements *measurements) {
    measurements->count = 0;
    if (record->kind != BL_KIND_SERVING_RUN)
        return;
    for (const cJSON *item = bl_json_get(record->spec, "measurements")->child;
         item && measurements->count < BL_MEASUREMENTS_MAX; item = item->next) {
        bl_measure measure = bl_measure_of(item);
        measurements->items[measurements->count++] =
            (struct bl_keyed_value){.key = bl_measure_key(&measure), .value = measure.value};
    }
}
