/* What is recorded of each request: a line of the access log, and metrics. */
#ifndef BL_SERVER_METER_H
#define BL_SERVER_METER_H

#include "server/exchange.h"

/* For one thread. Starts as {0}. */
typedef struct {
    bl_buf lines;  /* for the owner to take */
    uint64_t lost; /* lines that found too many others waiting */
    BL_VECTOR(struct bl_tally) tallies;
} bl_meter;

/* The exchange's status is 0 if the client left before it had one. */
void bl_meter_record(bl_meter *meter, bl_exchange *exchange, const char *host, size_t sent,
                     double seconds);

/* These add to a page in Prometheus's text format. `name` is without "benchlog_", and a counter's
 * ends in "_total". */
void bl_meter_write(const bl_meter *meter, bl_buf *page);
void bl_metric_write(bl_buf *page, const char *name, const char *help, uint64_t value);

void bl_meter_free(bl_meter *meter);

#endif
