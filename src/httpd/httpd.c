#include "httpd/httpd.h"

#include "base/clock.h"
#include "base/file.h"
#include "httpd/request.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#define SPARE_FILES 192 /* for the log, the key, witnesses and publishing */
#define LAST_FLUSH_MS 500
#define SWEEP_SECONDS 0.25
#define FAREWELL_SECONDS 5.0 /* for clients to read their answers, once all are made */

/* How many connections fit, after raising the limit on open files as far as is allowed. */
static size_t connections_allowed(size_t wanted) {
    struct rlimit files = {0};
    (void)getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = BL_MAX(files.rlim_cur, BL_MIN(files.rlim_max, wanted + SPARE_FILES));
    (void)setrlimit(RLIMIT_NOFILE, &files);
    return BL_MIN(wanted, files.rlim_cur - BL_MIN(SPARE_FILES, files.rlim_cur / 2));
}

static void start_queues(bl_requests *requests) {
    unsigned cores = (unsigned)BL_MIN(BL_MAX(sysconf(_SC_NPROCESSORS_ONLN), 2), 16);
    const unsigned threads[BL_QUEUE_NONE] = {
        [BL_QUEUE_FILES] = cores,
        [BL_QUEUE_QUERIES] = 2 * cores,
        [BL_QUEUE_INTAKE] = cores,
        [BL_QUEUE_BULK] = cores / 2,
    };
    for (size_t i = 0; i < BL_QUEUE_NONE; i++)
        requests->queues[i] = bl_work_queue_new(threads[i], bl_requests_handle, requests);
    if (requests->service->batch)
        requests->batch = bl_work_queue_new_batched(bl_requests_batch, requests);
}

static void flush_lines(const bl_httpd_options *options, bl_metrics *metrics, int milliseconds) {
    bl_slice lines = bl_buf_slice(&metrics->lines);
    size_t taken = options->access ? options->access(lines, milliseconds) : lines.size;
    if (taken == 0)
        return;
    bl_slice rest = bl_slice_part(lines, taken, SIZE_MAX);
    memmove(metrics->lines.data, rest.data, rest.size);
    bl_buf_truncate(&metrics->lines, rest.size);
}

/* Waits for something to do, and returns whether it is to stop. `stop` may be -1. */
static bool wait_for_events(struct MHD_Daemon *daemon, const bl_requests *requests, int stop) {
    MHD_UNSIGNED_LONG_LONG longest = (MHD_UNSIGNED_LONG_LONG)(SWEEP_SECONDS * 1000), due = longest;
    (void)MHD_get_timeout(daemon, &due);
    struct pollfd watched[] = {
        {stop, POLLIN},
        {requests->bell, POLLIN},
        {MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN},
    };
    (void)poll(watched, BL_COUNT(watched), (int)BL_MIN(due, longest));
    if (watched[1].revents)
        (void)eventfd_read(requests->bell, &(eventfd_t){0});
    return watched[0].revents != 0;
}

/* The loop is ours and not the library's, so that one thread owns all that connections share. */
static void run_loop(struct MHD_Daemon *daemon, bl_requests *requests,
                     const bl_httpd_options *options) {
    double now = 0, swept = 0, busy = 0;
    /* The library cannot stop while a connection is suspended, as those in queues are. */
    while (!requests->stopping || (requests->in_hand > 0 && now < busy + FAREWELL_SECONDS)) {
        if (wait_for_events(daemon, requests, requests->stopping ? -1 : options->stop)) {
            requests->stopping = true;
            (void)close(MHD_quiesce_daemon(daemon));
        }
        bool working = requests->in_queues > 0;
        bl_requests_resume(requests);
        (void)MHD_run(daemon);
        flush_lines(options, &requests->metrics, 0);
        now = bl_clock_steady();
        if (working || requests->in_queues > 0)
            busy = now;
        if (now >= swept + SWEEP_SECONDS) {
            bl_clients_sweep(&requests->clients);
            swept = now;
        }
    }
}

static bl_status serve(bl_requests *requests, const bl_httpd_options *options, int listener,
                       const char *url, bl_error *error) {
    struct MHD_Daemon *daemon = requests->bell < 0 ? NULL : bl_requests_start(requests, listener);
    if (!daemon)
        return bl_fail_errno(error, "cannot serve %s", url);
    start_queues(requests);
    options->listening(options->context, url);
    run_loop(daemon, requests, options);
    MHD_stop_daemon(daemon);
    flush_lines(options, &requests->metrics, LAST_FLUSH_MS);
    for (size_t i = 0; i < BL_QUEUE_NONE; i++)
        bl_work_queue_free(requests->queues[i]);
    bl_work_queue_free(requests->batch);
    return BL_OK;
}

bl_status bl_httpd_run(const bl_httpd_options *options, const bl_service *service,
                       bl_error *error) {
    bl_buf url = {0};
    int listener = -1;
    BL_TRY(bl_listen(options->listen, &listener, &url, error));
    bl_requests requests = {
        .service = service,
        .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .clients = {.most = connections_allowed(options->max_connections),
                    .timeout = options->timeout},
        .cache = bl_cache_new(),
    };
    bl_status status = serve(&requests, options, listener, url.data, error);
    bl_file_close(&requests.bell);
    bl_clients_free(&requests.clients);
    bl_cache_free(requests.cache);
    bl_metrics_free(&requests.metrics);
    bl_buf_free(&url);
    return status;
}
