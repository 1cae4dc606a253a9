#include "verify/readable.h"

static bool has_token(const cJSON *object, const char *key) {
    const char *text = bl_json_text(object, key);
    return text && text[0] && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

static bool is_interval(const cJSON *value) {
    return cJSON_IsArray(value) && cJSON_GetArraySize(value) == 2 && cJSON_IsNumber(value->child) &&
           cJSON_IsNumber(value->child->next);
}

static bool is_timing(const cJSON *timing) {
    static const char *const statistics[] = {"median", "mean", "p05", "p95", "minimum", "maximum"};
    const cJSON *latency = bl_json_get(timing, "latencyNs");
    const cJSON *interval = bl_json_get(latency, "confidence95");
    for (size_t i = 0; i < BL_COUNT(statistics); i++) {
        const cJSON *value = bl_json_get(latency, statistics[i]);
        if (value && !cJSON_IsNumber(value))
            return false;
    }
    return has_token(timing, "primaryStatistic") &&
           (bl_json_get(latency, "median") || bl_json_get(latency, "mean")) &&
           (!interval || is_interval(interval));
}

static bool is_measurement(const cJSON *object) {
    return has_token(object, "metric") && has_token(object, "statistic") &&
           has_token(object, "unit") && cJSON_IsNumber(bl_json_get(object, "value"));
}

static bool is_measurements(const cJSON *list) {
    return cJSON_IsArray(list) && (!list->child || is_measurement(list->child));
}

bool bl_run_readable(const bl_record *run) {
    const cJSON *timing = run->kind == BL_KIND_RUN ? bl_json_get(run->spec, "timing") : NULL;
    const cJSON *measurements = bl_json_get(run->spec, "measurements");
    bl_hash workload;
    if (!bl_json_text(run->spec, "status") ||
        !bl_json_as_digest(bl_json_get(run->spec, "workloadDigest"), &workload))
        return false;
    return timing ? is_timing(timing) : !measurements || is_measurements(measurements);
}
