#include "transport/curl_transfer.h"

#include "base/clock.h"
#include "benchlog.h"
#include "transport/s3.h"
#include "transport/sigv4.h"
#include "transport/url.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#define MAX_REDIRECTS 5L
#define STALLED_BYTES 256L /* a second */
#define MAX_HEADER_BYTES (256 << 10)
#define MAX_IDLE_BYTES (1 << 20)
#define START_BYTES 256 /* kept of a reply that is too large */

static bool is_success(long code) {
    return code / 100 == 2;
}

static bool take_header_name(bl_slice *line, const char *name) {
    bl_slice taken;
    return line->size >= strlen(name) && strncasecmp(line->data, name, strlen(name)) == 0 &&
           bl_take(line, strlen(name), &taken);
}

// NOLINTNEXTLINE(readability-non-const-parameter)
static size_t on_header(char *bytes, size_t one, size_t size, void *context) {
    bl_curl_transfer *attempt = context;
    bl_request *request = attempt->request;
    bl_slice line = {bytes, size};
    if (take_header_name(&line, "HTTP/")) { /* a new reply, as after a redirect */
        request->etag[0] = '\0';
        request->html = false;
    } else if (take_header_name(&line, "ETag:")) {
        (void)snprintf(request->etag, sizeof request->etag, "%.*s",
                       BL_SLICE_ARGS(bl_slice_trim(line)));
    } else if (take_header_name(&line, "Content-Type:")) {
        line = bl_slice_trim(line);
        request->html = take_header_name(&line, "text/html");
    }
    attempt->header_bytes += one * size;
    return attempt->header_bytes > MAX_HEADER_BYTES ? 0 : size;
}

/* CURLOPT_MAXFILESIZE bounds neither chunked nor compressed replies. */
// NOLINTNEXTLINE(readability-non-const-parameter)
static size_t on_body(char *bytes, size_t one, size_t size, void *context) {
    bl_curl_transfer *attempt = context;
    bl_request *request = attempt->request;
    curl_easy_getinfo(attempt->curl, CURLINFO_RESPONSE_CODE, &request->code);
    uint64_t limit = request->limit;
    if (!is_success(request->code) && (request->streamed || limit < BL_REFUSAL_MAX))
        limit = BL_REFUSAL_MAX;
    attempt->body_bytes += one * size;
    attempt->cut = attempt->body_bytes > limit;
    bl_buf_add(&request->reply, (bl_slice){bytes, attempt->cut ? BL_MIN(size, START_BYTES) : size});
    return attempt->cut ? 0 : size;
}

/* Ends a body that never reaches on_body: a redirect's, or one that decodes to nothing. */
static int on_progress(void *context, curl_off_t expected, curl_off_t received, curl_off_t to_send,
                       curl_off_t sent) {
    const bl_curl_transfer *attempt = context;
    (void)expected, (void)to_send, (void)sent;
    return (uint64_t)received > 2 * attempt->body_bytes + MAX_IDLE_BYTES;
}

static void add_header(bl_curl_transfer *attempt, const char *start, const char *rest) {
    bl_buf line = {0};
    bl_buf_printf(&line, "%s%s", start, rest);
    attempt->headers = bl_allocated(curl_slist_append(attempt->headers, line.data));
    bl_buf_free(&line);
}

static void sign_for_s3(bl_curl_transfer *attempt) {
    bl_arena arena = {0};
    bl_buf lines = {0};
    bl_sigv4_headers(&lines, attempt->request, bl_clock_now());
    for (bl_slice rest = bl_arena_adopt(&arena, &lines), line; bl_take_until(&rest, '\n', &line);)
        add_header(attempt, bl_arena_copy(&arena, line), "");
    bl_arena_free(&arena);
}

static void set_protocols(CURL *curl, bool secure) {
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, secure ? "https" : "http,https");
#else
    long both = CURLPROTO_HTTP | CURLPROTO_HTTPS;
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS, both);
    curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS, secure ? (long)CURLPROTO_HTTPS : both);
#endif
}

static void set_message(bl_curl_transfer *attempt) {
    const bl_request *request = attempt->request;
    CURL *curl = attempt->curl;
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "benchlog/" BL_VERSION);
    if (!request->streamed && !request->aws)
        curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, ""); /* all that libcurl can decode */
    if (request->method) {
        curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body.size ? request->body.data : "");
    }
    for (size_t i = 0; i < BL_HEADERS_MAX; i++)
        if (request->headers[i])
            add_header(attempt, request->headers[i], "");
    if (request->token)
        add_header(attempt, "Authorization: Bearer ", request->token);
    if (request->aws)
        sign_for_s3(attempt);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, attempt->headers);
}

static void set_bounds(bl_curl_transfer *attempt) {
    const bl_request *request = attempt->request;
    CURL *curl = attempt->curl;
    long timeout = request->timeout;
    const char *authorities = getenv("SSL_CERT_FILE");
    bool secure = strncasecmp(request->url, "https:", 6) == 0;
    bool follow = !request->method && !request->token && !request->aws;
    set_protocols(curl, secure);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, (long)follow);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, MAX_REDIRECTS);
    if (authorities && authorities[0])
        curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, timeout);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, STALLED_BYTES);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, timeout);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, request->streamed ? 0L : timeout * BL_TOTAL_TIMEOUTS);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, attempt);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, attempt);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, attempt);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

void bl_curl_transfer_open(bl_curl_transfer *attempt, bl_request *request) {
    *attempt = (bl_curl_transfer){.request = request, .curl = bl_allocated(curl_easy_init())};
    request->code = 0;
    request->etag[0] = '\0';
    request->attempts++;
    bl_buf_truncate(&request->reply, 0);
    curl_easy_setopt(attempt->curl, CURLOPT_ERRORBUFFER, attempt->cause);
    set_message(attempt);
    set_bounds(attempt);
}

void bl_curl_transfer_close(bl_curl_transfer *attempt) {
    curl_easy_cleanup(attempt->curl);
    curl_slist_free_all(attempt->headers);
    *attempt = (bl_curl_transfer){0};
}

static bl_curl_transfer_end judge_reply(bl_curl_transfer *attempt) {
    bl_request *request = attempt->request;
    curl_off_t wait = 0;
    curl_easy_getinfo(attempt->curl, CURLINFO_RETRY_AFTER, &wait);
    long code = request->code;
    /* S3 answers 409 when two conditional writes meet, and 400 when a body came too slowly. */
    bool stalled = code == 400 &&
                   bl_slice_is(bl_s3_error_code(bl_buf_slice(&request->reply)), "RequestTimeout");
    bool passing = code == 408 || code == 429 || code == 500 || (code >= 502 && code <= 504) ||
                   ((code == 409 || stalled) && request->aws);
    return (bl_curl_transfer_end){.status = BL_OK, .passing = passing, .wait = (double)wait};
}

static bool is_passing(CURLcode result) {
    static const CURLcode passing[] = {
        CURLE_COULDNT_CONNECT, CURLE_OPERATION_TIMEDOUT, CURLE_SEND_ERROR,
        CURLE_RECV_ERROR,      CURLE_GOT_NOTHING,        CURLE_PARTIAL_FILE,
        CURLE_HTTP2,           CURLE_HTTP2_STREAM,       CURLE_SSL_CONNECT_ERROR};
    for (size_t i = 0; i < BL_COUNT(passing); i++)
        if (result == passing[i])
            return true;
    return false;
}

bl_curl_transfer_end bl_curl_transfer_judge(bl_curl_transfer *attempt, CURLcode result,
                                            bl_error *error) {
    bl_request *request = attempt->request;
    curl_easy_getinfo(attempt->curl, CURLINFO_RESPONSE_CODE, &request->code);
    if (result == CURLE_OK || (attempt->cut && !is_success(request->code)))
        return judge_reply(attempt);

    bl_url_text url = bl_url_shown(request->url);
    if (attempt->cut)
        return (bl_curl_transfer_end){
            .status = bl_fail(error, BL_NO, BL_E_TOO_LARGE,
                              "%s: the reply is larger than the limit of %" PRIu64 " bytes",
                              url.text, request->limit)};
    const char *cause = attempt->cause[0] ? attempt->cause : curl_easy_strerror(result);
    if (result == CURLE_WRITE_ERROR || result == CURLE_ABORTED_BY_CALLBACK)
        cause = "the server keeps sending bytes that are not an answer";
    if (result == CURLE_OPERATION_TIMEDOUT)
        cause = "timed out; set BENCHLOG_TIMEOUT (seconds) to wait longer";
    return (bl_curl_transfer_end){
        .status = bl_fail(error, BL_TROUBLE, BL_E_NETWORK, "%s: %s", url.text, cause),
        .passing = is_passing(result)};
}
