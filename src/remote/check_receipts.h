/* Checking a server's reply to a batch against its signed tree. */
#ifndef BL_REMOTE_CHECK_RECEIPTS_H
#define BL_REMOTE_CHECK_RECEIPTS_H

#include "remote/batch.h"

/* How many records a reply says were refused. Its list of errors is capped. */
size_t bl_reply_rejected(const cJSON *reply);

/* Checks the reply that accepted `count` of the batch's records from `first` on, and counts them
 * in the result. `repeated` says that an earlier attempt may have landed unheard. */
BL_MUST_USE bl_status bl_batch_confirm(bl_batch *batch, size_t first, size_t count,
                                       const cJSON *reply, bool repeated, bl_error *error);

#endif
