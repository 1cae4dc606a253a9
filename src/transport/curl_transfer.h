/* One try at a request, as libcurl makes it. For transport/http.c alone. */
#ifndef BL_TRANSPORT_CURL_TRANSFER_H
#define BL_TRANSPORT_CURL_TRANSFER_H

#include "transport/http.h"

#include <curl/curl.h>

/* A request's whole time may be this many times its timeout. */
#define BL_TOTAL_TIMEOUTS 15

typedef struct {
    bl_request *request;
    CURL *curl;
    struct curl_slist *headers;
    uint64_t header_bytes, body_bytes;
    bool cut; /* we hung up on a body that was too long */
    char cause[CURL_ERROR_SIZE];
} bl_curl_transfer;

/* Prepares `attempt->curl`, and clears the request's reply. The attempt must not move. */
void bl_curl_transfer_open(bl_curl_transfer *attempt, bl_request *request);
void bl_curl_transfer_close(bl_curl_transfer *attempt);

typedef struct {
    bl_status status; /* as from bl_http_finish */
    bool passing;     /* another try might do better */
    double wait;      /* seconds that the server asked for, or 0 */
} bl_curl_transfer_end;

/* Fills in the request's code and ETag once libcurl has ended with `result`. */
bl_curl_transfer_end bl_curl_transfer_judge(bl_curl_transfer *attempt, CURLcode result,
                                            bl_error *error);

#endif
