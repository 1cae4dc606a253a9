/* Keeps a published copy current, on a thread of its own, whoever writes to the log. */
#ifndef BL_SERVER_AUTO_PUBLISH_H
#define BL_SERVER_AUTO_PUBLISH_H

#include "log/log.h"
#include "server/serve.h"

typedef struct bl_auto_publish bl_auto_publish;

/* Looks at the log each second, and leaves a checkpoint that lacks the quorum of `witnesses`, which
 * may be NULL, until it has it. */
BL_MUST_USE bl_status bl_auto_publish_open(bl_log *log, const bl_serve_options *options,
                                           const bl_trust *witnesses,
                                           bl_auto_publish **auto_publish, bl_error *error);

/* Publishes once more first. */
void bl_auto_publish_close(bl_auto_publish *auto_publish);

void bl_auto_publish_metrics(const bl_auto_publish *auto_publish, bl_buf *page);

#endif
