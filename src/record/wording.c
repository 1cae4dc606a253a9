#include "record/wording.h"

#include "json/number.h"

static bool cut_suffix(bl_slice *text, const char *suffix) {
    size_t size = strlen(suffix);
    if (text->size <= size || !bl_slice_is(bl_slice_part(*text, text->size - size, size), suffix))
        return false;
    text->size -= size;
    return true;
}

static char *with_spaces(bl_arena *arena, bl_slice token) {
    char *text = bl_arena_copy(arena, token);
    for (char *at = text; (at = strchr(at, '_'));)
        *at = ' ';
    return text;
}

const char *bl_unit_text(bl_arena *arena, const char *unit) {
    static const char *const symbols[][2] = {
        {"us", "µs"},         {"x", "×"},           {"percent", "%"},     {"b", "B"},
        {"kb", "kB"},         {"mb", "MB"},         {"gb", "GB"},         {"tb", "TB"},
        {"kib", "KiB"},       {"mib", "MiB"},       {"gib", "GiB"},       {"tib", "TiB"},
        {"flop", "FLOP"},     {"gflop", "GFLOP"},   {"tflop", "TFLOP"},   {"flops", "FLOPS"},
        {"kflops", "kFLOPS"}, {"mflops", "MFLOPS"}, {"gflops", "GFLOPS"}, {"tflops", "TFLOPS"},
        {"pflops", "PFLOPS"}, {"gops", "GOPS"},     {"tops", "TOPS"},     {"qps", "QPS"},
        {"mbps", "Mbps"},     {"gbps", "Gbps"}};
    bl_slice name = bl_str(unit);
    bool rate = cut_suffix(&name, "_per_second") || cut_suffix(&name, "_per_sec") ||
                cut_suffix(&name, "_per_s") || cut_suffix(&name, "_s");
    const char *text = with_spaces(arena, name);
    for (size_t i = 0; i < BL_COUNT(symbols); i++)
        if (bl_slice_is(name, symbols[i][0]))
            text = symbols[i][1];
    return rate ? bl_arena_printf(arena, "%s/s", text) : text;
}

const char *bl_statistic_text(const char *statistic) {
    bool empty =
        !statistic || strcmp(statistic, "unspecified") == 0 || strcmp(statistic, "reported") == 0;
    return empty ? NULL : statistic;
}

const char *bl_metric_text(bl_arena *arena, const char *metric, const char *statistic) {
    static const char *const units[] = {"_ns", "_us", "_ms", "_tps", "_qps", "_rps"};
    bl_slice name = bl_str(metric);
    for (size_t i = 0; i < BL_COUNT(units); i++)
        (void)cut_suffix(&name, units[i]);
    statistic = bl_statistic_text(statistic);
    return bl_arena_printf(arena, "%s%s%s", statistic ? statistic : "", statistic ? " " : "",
                           with_spaces(arena, name));
}

const char *bl_published_text(bl_arena *arena, const bl_measure *measure) {
    const char *metric = bl_metric_text(arena, measure->metric, measure->statistic);
    double scale = strcmp(measure->unit, "s") == 0 ? 1e9 : strcmp(measure->unit, "ns") == 0;
    /* A time is rounded to whole nanoseconds, which would leave too little of a few. */
    if (measure->value * scale >= 100)
        return bl_arena_printf(arena, "%s of %s", metric, bl_measure_text(arena, measure));
    bl_buf text = {0};
    bl_buf_printf(&text, "%s of ", metric);
    bl_buf_add_number(&text, measure->value);
    bl_buf_printf(&text, " %s", bl_unit_text(arena, measure->unit));
    return bl_arena_adopt(arena, &text).data;
}
