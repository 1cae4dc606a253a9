/* The course of a request, from its first line to the last byte of its answer. Private to the HTTP
 * server: httpd.c starts it, turns its loop and stops it. */
#ifndef BL_HTTPD_REQUEST_H
#define BL_HTTPD_REQUEST_H

#include "httpd/clients.h"
#include "httpd/httpd.h"
#include "httpd/metrics.h"
#include "httpd/response.h"

#include <stdatomic.h>

/* Queues touch `finished` and `bell`. All else that changes is the loop's alone. */
typedef struct {
    const bl_service *service;
    bl_work_queue *queues[BL_QUEUE_NONE], *batch;
    _Atomic(bl_exchange *) finished; /* back from the queues */
    int bell;                        /* an eventfd, rung when `finished` stops being empty */
    bl_clients clients;
    bl_cache *cache;
    bl_metrics metrics;
    size_t in_queues, in_hand; /* requests; the second counts until the answer is sent */
    bool stopping;
} bl_requests;

/* Serves `listener`, which it takes over, whenever the caller calls MHD_run. NULL on failure. */
struct MHD_Daemon *bl_requests_start(bl_requests *requests, int listener);

/* What the queues do; `context` is the bl_requests. */
bl_queue_work bl_requests_handle, bl_requests_batch;

/* Wakes the connections whose answers are ready. */
void bl_requests_resume(bl_requests *requests);

#endif
