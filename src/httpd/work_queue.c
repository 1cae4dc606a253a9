#include "httpd/work_queue.h"

#include <pthread.h>
#include <time.h>

#define NANOSECONDS 1000000000L
#define IDLE_SECONDS 1.0

struct bl_work_queue {
    bl_queue_work *work;
    void *context;
    bool batched, closing;
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    bl_exchange *first, *last;
    bl_exchange *held; /* these two are a batched queue's, and only its thread uses them */
    double pause;      /* the most seconds until its next call */
    size_t waiting;    /* the held ones too */
    BL_VECTOR(pthread_t) threads;
};

/* False if a batched queue has waited its time. */
static bool wait_for_work(bl_work_queue *queue) {
    if (!queue->batched)
        return pthread_cond_wait(&queue->wake, &queue->mutex) == 0;
    struct timespec deadline = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &deadline);
    long nanoseconds = deadline.tv_nsec + (long)(queue->pause * NANOSECONDS);
    deadline.tv_sec += nanoseconds / NANOSECONDS;
    deadline.tv_nsec = nanoseconds % NANOSECONDS;
    return pthread_cond_clockwait(&queue->wake, &queue->mutex, CLOCK_MONOTONIC, &deadline) == 0;
}

/* False once the queue is closing. */
static bool take(bl_work_queue *queue, bl_exchange **taken) {
    pthread_mutex_lock(&queue->mutex);
    while (!queue->first && !queue->closing && wait_for_work(queue))
        continue;
    *taken = queue->first;
    if (*taken && !queue->batched) {
        queue->first = (*taken)->next;
        queue->waiting--;
        (*taken)->next = NULL;
    } else {
        for (bl_exchange *older = queue->held; older; older = queue->held) {
            queue->held = older->next;
            older->next = *taken;
            *taken = older;
        }
        queue->first = NULL;
        queue->waiting = 0;
        queue->pause = IDLE_SECONDS;
    }
    bool open = !queue->closing;
    pthread_mutex_unlock(&queue->mutex);
    return open;
}

static void *run(void *argument) {
    bl_work_queue *queue = argument;
    for (bl_exchange *taken = NULL; take(queue, &taken);)
        queue->work(queue->context, taken);
    return NULL;
}

static bl_work_queue *start(unsigned threads, bool batched, bl_queue_work *work, void *context) {
    bl_work_queue *queue = bl_alloc(1, sizeof *queue);
    *queue = (bl_work_queue){.work = work,
                             .context = context,
                             .batched = batched,
                             .pause = IDLE_SECONDS,
                             .mutex = PTHREAD_MUTEX_INITIALIZER,
                             .wake = PTHREAD_COND_INITIALIZER};
    /* No room for a thread is exhausted memory, and ends the same way. */
    while (queue->threads.count < threads)
        if (pthread_create(BL_PUSH(&queue->threads), NULL, run, queue) != 0)
            bl_out_of_memory();
    return queue;
}

bl_work_queue *bl_work_queue_new(unsigned threads, bl_queue_work *work, void *context) {
    return start(threads, false, work, context);
}

bl_work_queue *bl_work_queue_new_batched(bl_queue_work *work, void *context) {
    return start(1, true, work, context);
}

bl_status bl_work_queue_add(bl_work_queue *queue, bl_exchange *exchange, bl_error *error) {
    pthread_mutex_lock(&queue->mutex);
    bool room = queue->waiting < BL_QUEUE_DEPTH;
    if (room) {
        exchange->next = NULL;
        *(queue->first ? &queue->last->next : &queue->first) = exchange;
        queue->last = exchange;
        queue->waiting++;
    }
    pthread_mutex_unlock(&queue->mutex);
    if (!room)
        return bl_fail(error, BL_TROUBLE, BL_E_OVERLOADED,
                       "%d requests like this one are waiting; try again shortly", BL_QUEUE_DEPTH);
    pthread_cond_signal(&queue->wake);
    return BL_OK;
}

void bl_work_queue_hold(bl_work_queue *queue, bl_exchange *exchange, double seconds) {
    exchange->next = queue->held;
    queue->held = exchange;
    queue->pause = BL_MIN(queue->pause, seconds);
    pthread_mutex_lock(&queue->mutex);
    queue->waiting++;
    pthread_mutex_unlock(&queue->mutex);
}

void bl_work_queue_free(bl_work_queue *queue) {
    if (!queue)
        return;
    pthread_mutex_lock(&queue->mutex);
    queue->closing = true;
    pthread_cond_broadcast(&queue->wake);
    pthread_mutex_unlock(&queue->mutex);
    for (size_t i = 0; i < queue->threads.count; i++)
        pthread_join(queue->threads.items[i], NULL);
    free(queue->threads.items);
    free(queue);
}
