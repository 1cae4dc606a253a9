/* A queue of exchanges, and the threads that work it off. */
#ifndef BL_SERVER_LANE_H
#define BL_SERVER_LANE_H

#include "server/exchange.h"

#define BL_LANE_DEPTH 1024

typedef struct bl_lane bl_lane;

typedef void bl_lane_work(void *context, bl_exchange *first);

/* Each thread takes one exchange at a time. */
bl_lane *bl_lane_new(unsigned threads, bl_lane_work *work, void *context);

/* One thread takes all that are waiting, linked by `next`, the moment that it is free. It also
 * calls `work` with NULL after each second in which none came. */
bl_lane *bl_lane_new_batched(bl_lane_work *work, void *context);

/* BL_TROUBLE "overloaded" if BL_LANE_DEPTH are waiting. */
BL_MUST_USE bl_status bl_lane_add(bl_lane *lane, bl_exchange *exchange, bl_error *error);

/* Waits for the work in hand. The lane must be empty, or NULL. */
void bl_lane_free(bl_lane *lane);

#endif
