/* The HTTP client. Every request is bounded in time and in size. */
#ifndef BL_TRANSPORT_HTTP_H
#define BL_TRANSPORT_HTTP_H

#include "base/arena.h"

#define BL_HEADERS_MAX 6
#define BL_REFUSAL_MAX ((uint64_t)64 << 10) /* of the body of a reply that is no success */

/* What signs a request to S3. */
typedef struct {
    const char *id, *secret, *region;
    const char *session_token; /* or NULL */
} bl_aws_key;

/* The caller fills the first group and zeroes the rest. It must not move while it runs, and what
 * it points to must stay. Only a GET without `token` or `aws` follows redirects. */
typedef struct {
    const char *method; /* NULL for GET, else "POST" or "PUT" with `body` */
    const char *url;
    const char *headers[BL_HEADERS_MAX]; /* "Name: value", or NULL */
    bl_slice body;
    const char *token; /* a bearer token, or NULL */
    const bl_aws_key *aws;
    uint64_t limit;   /* of the reply's body, decoded */
    unsigned timeout; /* seconds that a server may stall; 0 for bl_http_timeout() */
    double delay;     /* seconds before it is sent */
    bool once;        /* do not try again after a lost connection, a 429 or a 5xx */
    bool streamed;    /* for bl_http_read: undecoded, and with no limit on its total time */

    long code;
    bl_buf reply;
    char etag[128];
    bool html;          /* by its Content-Type */
    double retry_after; /* seconds that the server asked for, or 0 */
    unsigned attempts;

    struct bl_call *call;
} bl_request;

/* Keeps connections open between requests. For one thread at a time. */
typedef struct bl_http bl_http;

bl_http *bl_http_new(void);

/* Free the requests first. */
void bl_http_free(bl_http *http);

/* Starts a request, which runs beside the others whenever one is waited for. */
void bl_http_start(bl_http *http, bl_request *request);

/* Waits for a started request. BL_OK means that a whole reply came, whatever its `code`.
 * Otherwise BL_TROUBLE "network", or BL_NO "too-large" for a success past the limit, whose start
 * is then in `reply`. */
BL_MUST_USE bl_status bl_http_finish(bl_request *request, bl_error *error);

/* Waits for whichever request ends first, for bl_http_finish. NULL if none is left, or after
 * `seconds` unless that is negative. */
bl_request *bl_http_next(bl_http *http, double seconds);

/* Starts and finishes one request. */
BL_MUST_USE bl_status bl_http_send(bl_http *http, bl_request *request, bl_error *error);

/* Replaces the reply of a streamed request with its next bytes, of which there are none only at
 * the end. A code other than 200 is an error. */
BL_MUST_USE bl_status bl_http_read(bl_request *request, bl_error *error);

/* Abandons the request if it is still running, and frees its reply. */
void bl_request_free(bl_request *request);

/* Fails with BL_TROUBLE "http", naming the URL and the code that the caller did not expect. */
bl_status bl_request_refuse(const bl_request *request, bl_error *error);

/* BENCHLOG_TIMEOUT, or 20 seconds. */
unsigned bl_http_timeout(void);

#endif
