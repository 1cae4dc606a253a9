/* A queue of exchanges, and the threads that work it off. */
#ifndef BL_HTTPD_WORK_QUEUE_H
#define BL_HTTPD_WORK_QUEUE_H

#include "httpd/exchange.h"

#define BL_QUEUE_DEPTH 1024

typedef struct bl_work_queue bl_work_queue;

typedef void bl_queue_work(void *context, bl_exchange *first);

/* Each thread takes one exchange at a time. */
bl_work_queue *bl_work_queue_new(unsigned threads, bl_queue_work *work, void *context);

/* One thread takes all that are waiting, linked by `next`, the moment that it is free. It also
 * calls `work` with NULL after each second in which none came. */
bl_work_queue *bl_work_queue_new_batched(bl_queue_work *work, void *context);

/* BL_TROUBLE "overloaded" if BL_QUEUE_DEPTH are waiting. */
BL_MUST_USE bl_status bl_work_queue_add(bl_work_queue *queue, bl_exchange *exchange,
                                        bl_error *error);

/* From a batched queue's `work`: keeps an exchange for the next call, which comes within `seconds`.
 */
void bl_work_queue_hold(bl_work_queue *queue, bl_exchange *exchange, double seconds);

/* Waits for the work in hand. The queue must be empty, or NULL. */
void bl_work_queue_free(bl_work_queue *queue);

#endif
