/* The course of a request, from its first line to the last byte of its answer. Private to the HTTP
 * server: httpd.c starts it, turns its loop and stops it. */
#ifndef BL_SERVER_TRAFFIC_H
#define BL_SERVER_TRAFFIC_H

#include "server/clients.h"
#include "server/httpd.h"
#include "server/meter.h"
#include "server/response.h"

#include <stdatomic.h>

/* Lanes touch `finished` and `bell`. All else that changes is the loop's alone. */
typedef struct {
    const bl_service *service;
    bl_lane *lanes[BL_LANE_NONE], *batch;
    _Atomic(bl_exchange *) finished; /* back from the lanes */
    int bell;                        /* an eventfd, rung when `finished` stops being empty */
    bl_clients clients;
    bl_cache *cache;
    bl_meter meter;
    size_t in_lanes, in_hand; /* requests; the second counts until the answer is sent */
    bool stopping;
} bl_traffic;

/* Serves `listener`, which it takes over, whenever the caller calls MHD_run. NULL on failure. */
struct MHD_Daemon *bl_traffic_start(bl_traffic *traffic, int listener);

/* What the lanes do; `context` is the traffic. */
bl_lane_work bl_traffic_handle, bl_traffic_batch;

/* Wakes the connections whose answers are ready. */
void bl_traffic_resume(bl_traffic *traffic);

#endif
