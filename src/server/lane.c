#include "server/lane.h"

#include <pthread.h>
#include <time.h>

struct bl_lane {
    bl_lane_work *work;
    void *context;
    bool batched, closing;
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    bl_exchange *first, *last;
    size_t waiting;
    BL_VECTOR(pthread_t) threads;
};

/* False if a batched lane has waited its second. */
static bool wait_for_work(bl_lane *lane) {
    if (!lane->batched)
        return pthread_cond_wait(&lane->wake, &lane->mutex) == 0;
    struct timespec deadline = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec++;
    return pthread_cond_clockwait(&lane->wake, &lane->mutex, CLOCK_MONOTONIC, &deadline) == 0;
}

/* False once the lane is closing. */
static bool take(bl_lane *lane, bl_exchange **taken) {
    pthread_mutex_lock(&lane->mutex);
    while (!lane->first && !lane->closing && wait_for_work(lane))
        continue;
    *taken = lane->first;
    if (*taken && !lane->batched) {
        lane->first = (*taken)->next;
        lane->waiting--;
        (*taken)->next = NULL;
    } else {
        lane->first = NULL;
        lane->waiting = 0;
    }
    bool open = !lane->closing;
    pthread_mutex_unlock(&lane->mutex);
    return open;
}

static void *run(void *argument) {
    bl_lane *lane = argument;
    for (bl_exchange *taken = NULL; take(lane, &taken);)
        lane->work(lane->context, taken);
    return NULL;
}

static bl_lane *start(unsigned threads, bool batched, bl_lane_work *work, void *context) {
    bl_lane *lane = bl_alloc(1, sizeof *lane);
    *lane = (bl_lane){work, context, batched, .mutex = PTHREAD_MUTEX_INITIALIZER,
                      .wake = PTHREAD_COND_INITIALIZER};
    /* No room for a thread is exhausted memory, and ends the same way. */
    while (lane->threads.count < threads)
        if (pthread_create(BL_PUSH(&lane->threads), NULL, run, lane) != 0)
            bl_out_of_memory();
    return lane;
}

bl_lane *bl_lane_new(unsigned threads, bl_lane_work *work, void *context) {
    return start(threads, false, work, context);
}

bl_lane *bl_lane_new_batched(bl_lane_work *work, void *context) {
    return start(1, true, work, context);
}

bl_status bl_lane_add(bl_lane *lane, bl_exchange *exchange, bl_error *error) {
    pthread_mutex_lock(&lane->mutex);
    bool room = lane->waiting < BL_LANE_DEPTH;
    if (room) {
        exchange->next = NULL;
        *(lane->first ? &lane->last->next : &lane->first) = exchange;
        lane->last = exchange;
        lane->waiting++;
    }
    pthread_mutex_unlock(&lane->mutex);
    if (!room)
        return bl_fail(error, BL_TROUBLE, "overloaded",
                       "%d requests like this one are waiting; try again shortly", BL_LANE_DEPTH);
    pthread_cond_signal(&lane->wake);
    return BL_OK;
}

void bl_lane_free(bl_lane *lane) {
    if (!lane)
        return;
    pthread_mutex_lock(&lane->mutex);
    lane->closing = true;
    pthread_cond_broadcast(&lane->wake);
    pthread_mutex_unlock(&lane->mutex);
    for (size_t i = 0; i < lane->threads.count; i++)
        pthread_join(lane->threads.items[i], NULL);
    free(lane->threads.items);
    free(lane);
}
