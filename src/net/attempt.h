/* One try at a request, as libcurl makes it. For net/http.c alone. */
#ifndef BL_NET_ATTEMPT_H
#define BL_NET_ATTEMPT_H

#include "net/http.h"

#include <curl/curl.h>

/* A request's whole time may be this many times its patience. */
#define BL_PATIENCES 15

typedef struct {
    bl_request *request;
    CURL *curl;
    struct curl_slist *headers;
    uint64_t header_bytes, body_bytes;
    bool cut; /* we hung up on a body that was too long */
    char cause[CURL_ERROR_SIZE];
} bl_attempt;

/* Prepares `attempt->curl`, and clears the request's reply. The attempt must not move. */
void bl_attempt_open(bl_attempt *attempt, bl_request *request);
void bl_attempt_close(bl_attempt *attempt);

typedef struct {
    bl_status status; /* as from bl_http_finish */
    bool passing;     /* another try might do better */
    double wait;      /* seconds that the server asked for, or 0 */
} bl_attempt_end;

/* Fills in the request's code and ETag once libcurl has ended with `result`. */
bl_attempt_end bl_attempt_judge(bl_attempt *attempt, CURLcode result, bl_error *error);

#endif
