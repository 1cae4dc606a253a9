/* What is recorded of each request: a line of the access log, and metrics. */
#ifndef BL_HTTPD_METRICS_H
#define BL_HTTPD_METRICS_H

#include "httpd/exchange.h"

/* For one thread. Starts as {0}. */
typedef struct {
    bl_buf lines;  /* for the owner to take */
    uint64_t lost; /* lines that found too many others waiting */
    BL_VECTOR(struct bl_tally) tallies;
} bl_metrics;

/* The exchange's status is 0 if the client left before it had one. */
void bl_metrics_record(bl_metrics *metrics, bl_exchange *exchange, const char *host, size_t sent,
                       double seconds);

/* These add to a page in Prometheus's text format. `name` is without "benchlog_", and a counter's
 * ends in "_total". */
void bl_metrics_write(const bl_metrics *metrics, bl_buf *page);
void bl_metric_write(bl_buf *page, const char *name, const char *help, uint64_t value);

void bl_metrics_free(bl_metrics *metrics);

#endif
