#include "transport/http.h"

#include "base/clock.h"
#include "transport/curl_transfer.h"
#include "transport/url.h"

#include <pthread.h>
#include <sodium.h>

#define DEFAULT_PATIENCE 20
#define MAX_PATIENCE 86400
#define MAX_FAILURES 6
#define FIRST_BACKOFF 0.05

typedef enum { WAITING, RUNNING, ENDED } call_state;

/* A request, through all its attempts. */
typedef struct bl_call {
    struct bl_call *next;
    bl_http *http;
    bl_request *request;
    call_state state;
    bl_curl_transfer attempt;
    double started, due;
    unsigned failures;
    bool announced; /* by bl_http_next */
    bool consumed;  /* by bl_http_read, so that it cannot start over */
    bl_status status;
    bl_error error;
} bl_call;

struct bl_http {
    CURLM *multi;
    bl_call *calls;
};

unsigned bl_http_timeout(void) {
    const char *setting = getenv("BENCHLOG_TIMEOUT");
    uint64_t seconds = 0;
    if (setting && bl_decimal_parse(bl_str(setting), &seconds) && seconds > 0)
        return (unsigned)BL_MIN(seconds, MAX_PATIENCE);
    return DEFAULT_PATIENCE;
}

static void start_libcurl(void) {
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        bl_out_of_memory();
}

bl_http *bl_http_new(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libcurl);
    bl_http *http = bl_alloc(1, sizeof *http);
    http->multi = bl_allocated(curl_multi_init());
    return http;
}

void bl_http_free(bl_http *http) {
    if (http)
        curl_multi_cleanup(http->multi);
    free(http);
}

static void start_attempt(bl_call *call) {
    bl_curl_transfer_open(&call->attempt, call->request);
    curl_easy_setopt(call->attempt.curl, CURLOPT_PRIVATE, call);
    if (curl_multi_add_handle(call->http->multi, call->attempt.curl) != CURLM_OK)
        bl_out_of_memory(); /* a fresh handle is refused only for want of memory */
    call->state = RUNNING;
}

static void stop_attempt(bl_call *call) {
    if (call->state == RUNNING) {
        curl_multi_remove_handle(call->http->multi, call->attempt.curl);
        bl_curl_transfer_close(&call->attempt);
    }
    call->state = ENDED;
}

/* A server that names a time is obeyed for as long as a request may take. Otherwise the pause
 * doubles, with jitter, for a few tries and about two stalls. */
static void end_attempt(bl_call *call, CURLcode result) {
    bl_curl_transfer_end end = bl_curl_transfer_judge(&call->attempt, result, &call->error);
    stop_attempt(call);
    call->status = end.status;
    call->request->retry_after = end.wait;
    if (!end.passing || call->request->once || call->consumed)
        return;
    bool asked = end.wait > 0;
    if (!asked && ++call->failures == MAX_FAILURES)
        return;
    double jitter = 1 + randombytes_uniform(256) / 512.0;
    double pause = asked ? end.wait : FIRST_BACKOFF * (1U << call->failures) / 2;
    call->due = bl_clock_steady() + pause * jitter;
    if (call->due - call->started < call->request->timeout * (asked ? BL_TOTAL_TIMEOUTS : 2.0))
        call->state = WAITING;
}

/* Starts the attempts that are due. Returns how many milliseconds may pass before the next. */
static int start_due(bl_http *http, double soonest) {
    double now = bl_clock_steady();
    for (bl_call *call = http->calls; call; call = call->next) {
        if (call->state == WAITING && call->due <= now)
            start_attempt(call);
        if (call->state == WAITING)
            soonest = BL_MIN(soonest, call->due - now);
    }
    return (int)(soonest * 1000) + 1;
}

/* Waits for something to happen to any request, and handles it. */
static void advance(bl_http *http, double seconds) {
    int count = 0;
    curl_multi_poll(http->multi, NULL, 0, start_due(http, seconds), NULL);
    curl_multi_perform(http->multi, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(http->multi, &count));) {
        char *call = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &call);
        end_attempt((void *)call, message->data.result);
    }
}

static void forget(bl_request *request) {
    bl_call *call = request->call;
    if (!call)
        return;
    stop_attempt(call);
    bl_call **link = &call->http->calls;
    while (*link != call)
        link = &(*link)->next;
    *link = call->next;
    free(call);
    request->call = NULL;
}

void bl_http_start(bl_http *http, bl_request *request) {
    forget(request);
    bl_call *call = bl_alloc(1, sizeof *call);
    *call = (bl_call){
        .next = http->calls, .http = http, .request = request, .started = bl_clock_steady()};
    http->calls = request->call = call;
    request->attempts = 0;
    if (!request->timeout)
        request->timeout = bl_http_timeout();
    call->state = WAITING;
    call->due = call->started += request->delay;
    if (request->delay <= 0)
        start_attempt(call);
}

static bl_status outcome(const bl_call *call, bl_error *error) {
    if (call->status != BL_OK)
        *error = call->error;
    return call->status;
}

bl_status bl_http_finish(bl_request *request, bl_error *error) {
    while (request->call->state != ENDED)
        advance(request->call->http, 1);
    bl_status status = outcome(request->call, error);
    forget(request);
    return status;
}

bl_request *bl_http_next(bl_http *http, double seconds) {
    for (double end = bl_clock_steady() + seconds;;) {
        bool open = false;
        for (bl_call *call = http->calls; call; call = call->next) {
            if (call->state == ENDED && !call->announced) {
                call->announced = true;
                return call->request;
            }
            open |= call->state != ENDED;
        }
        double left = seconds < 0 ? 1 : end - bl_clock_steady();
        if (!open || left < 0)
            return NULL;
        advance(http, BL_MIN(left, 1));
    }
}

bl_status bl_http_send(bl_http *http, bl_request *request, bl_error *error) {
    bl_http_start(http, request);
    return bl_http_finish(request, error);
}

bl_status bl_http_read(bl_request *request, bl_error *error) {
    bl_call *call = request->call;
    bl_buf_truncate(&request->reply, 0);
    while (call->state != ENDED &&
           !(call->state == RUNNING && request->code == 200 && request->reply.size > 0))
        advance(call->http, 1);
    call->consumed = true;
    if (call->state != ENDED)
        return BL_OK;
    BL_TRY(outcome(call, error));
    return request->code == 200 ? BL_OK : bl_request_refuse(request, error);
}

void bl_request_free(bl_request *request) {
    forget(request);
    bl_buf_free(&request->reply);
}

bl_status bl_request_refuse(const bl_request *request, bl_error *error) {
    return bl_fail(
        error, BL_TROUBLE, BL_E_HTTP, "%s: the server answered HTTP %ld%s",
        bl_url_shown(request->url).text, request->code,
        request->code / 100 == 3 ? ", a redirect that is not followed; give the final URL" : "");
}
