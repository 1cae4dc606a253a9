#include "httpd/metrics.h"

#include "base/clock.h"
#include "base/text.h"

#include <inttypes.h>

#define FIELD_MAX 400 /* bytes of a client's text in a line */
#define BACKLOG_MAX ((size_t)4 << 20)

static const double bounds[] = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10};

/* The requests of one route that had one status. */
struct bl_tally {
    const bl_route *route;
    unsigned status;
    uint64_t count, within[BL_COUNT(bounds)];
    double seconds;
};

static struct bl_tally *tally_of(bl_metrics *metrics, const bl_route *route, unsigned status) {
    for (size_t i = 0; i < metrics->tallies.count; i++)
        if (metrics->tallies.items[i].route == route && metrics->tallies.items[i].status == status)
            return &metrics->tallies.items[i];
    struct bl_tally *tally = BL_PUSH(&metrics->tallies);
    *tally = (struct bl_tally){.route = route, .status = status};
    return tally;
}

/* One word of printable ASCII, so that a client can neither forge a field nor move a cursor. */
static void add_word(bl_buf *line, const char *text) {
    bl_slice word = bl_slice_part(bl_str(text && *text ? text : "-"), 0, FIELD_MAX);
    bl_buf_add_byte(line, ' ');
    for (size_t i = 0; i < word.size; i++)
        if (word.data[i] > ' ' && word.data[i] <= '~')
            bl_buf_add_byte(line, word.data[i]);
        else
            bl_buf_printf(line, "%%%02X", (uint8_t)word.data[i]);
}

static void add_number(bl_buf *line, uint64_t number) {
    bl_buf_add_byte(line, ' ');
    bl_buf_add_decimal(line, number);
}

/* The query is left out: a careless client may have put its token there. */
static void add_line(bl_buf *line, bl_exchange *exchange, const char *host, size_t sent,
                     double seconds) {
    bl_buf_add_str(line, bl_time_format(bl_clock_now()).text);
    add_word(line, host);
    add_word(line, exchange->user);
    add_word(line, exchange->method);
    add_word(line, bl_arena_copy(&exchange->arena, exchange->path));
    add_number(line, exchange->answer.status);
    add_number(line, sent);
    add_number(line, (uint64_t)(seconds * 1e6));
    bl_buf_add_str(line, exchange->trouble ? "us " : "us");
    bl_buf_add_visible(line, bl_str(exchange->trouble ? exchange->trouble : ""));
    bl_buf_add_byte(line, '\n');
}

void bl_metrics_record(bl_metrics *metrics, bl_exchange *exchange, const char *host, size_t sent,
                       double seconds) {
    if (metrics->lines.size < BACKLOG_MAX)
        add_line(&metrics->lines, exchange, host, sent, seconds);
    else
        metrics->lost++;
    struct bl_tally *tally = tally_of(metrics, exchange->route, exchange->answer.status);
    tally->count++;
    tally->seconds += seconds;
    for (size_t i = 0; i < BL_COUNT(bounds); i++)
        tally->within[i] += seconds <= bounds[i];
}

static void add_heading(bl_buf *page, const char *name, const char *help, const char *type) {
    bl_buf_printf(page, "# HELP benchlog_%s %s\n# TYPE benchlog_%s %s\n", name, help, name, type);
}

void bl_metric_write(bl_buf *page, const char *name, const char *help, uint64_t value) {
    add_heading(page, name, help, strstr(name, "_total") ? "counter" : "gauge");
    bl_buf_printf(page, "benchlog_%s %" PRIu64 "\n", name, value);
}

static void add_series(bl_buf *page, const char *suffix, const struct bl_tally *tally) {
    bl_buf_printf(page, "benchlog_request_seconds_%s{route=\"%s\",code=\"%u\"", suffix,
                  tally->route ? tally->route->pattern : "", tally->status);
}

void bl_metrics_write(const bl_metrics *metrics, bl_buf *page) {
    bl_metric_write(page, "access_lines_lost_total",
                    "Lines of the access log that nobody read in time.", metrics->lost);
    add_heading(page, "request_seconds", "Requests, by route and status.", "histogram");
    for (size_t i = 0; i < metrics->tallies.count; i++) {
        const struct bl_tally *tally = &metrics->tallies.items[i];
        for (size_t k = 0; k < BL_COUNT(bounds); k++) {
            add_series(page, "bucket", tally);
            bl_buf_printf(page, ",le=\"%g\"} %" PRIu64 "\n", bounds[k], tally->within[k]);
        }
        add_series(page, "bucket", tally);
        bl_buf_printf(page, ",le=\"+Inf\"} %" PRIu64 "\n", tally->count);
        add_series(page, "sum", tally);
        bl_buf_printf(page, "} %f\n", tally->seconds);
        add_series(page, "count", tally);
        bl_buf_printf(page, "} %" PRIu64 "\n", tally->count);
    }
}

void bl_metrics_free(bl_metrics *metrics) {
    bl_buf_free(&metrics->lines);
    free(metrics->tallies.items);
}
