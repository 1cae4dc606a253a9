/* Keeps a published copy current, on a thread of its own, whoever writes to the log. */
#ifndef BL_SERVER_COURIER_H
#define BL_SERVER_COURIER_H

#include "log/log.h"
#include "server/serve.h"

typedef struct bl_courier bl_courier;

/* Looks at the log each second, and leaves a head that lacks the quorum of `witnesses`, which may
 * be NULL, until it has it. */
BL_MUST_USE bl_status bl_courier_open(bl_log *log, const bl_serve_options *options,
                                      const bl_trust *witnesses, bl_courier **courier,
                                      bl_error *error);

/* Publishes once more first. */
void bl_courier_close(bl_courier *courier);

void bl_courier_metrics(const bl_courier *courier, bl_buf *page);

#endif
