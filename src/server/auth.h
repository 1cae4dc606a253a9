/* Checks the tokens of requests against their file as it is now, and holds each to its rate. */
#ifndef BL_SERVER_AUTH_H
#define BL_SERVER_AUTH_H

#include "httpd/exchange.h"
#include "server/tokens.h"

/* Threads may share one. */
typedef struct bl_auth bl_auth;

/* `path` must outlive the token check. */
bl_auth *bl_auth_new(const char *path);
void bl_auth_free(bl_auth *auth);

/* The token in the exchange's Authorization header, or nothing. */
bl_slice bl_bearer_token(const bl_exchange *exchange);

/* Copies what `secret` allows to the exchange's arena, and names the exchange's user. `counted`
 * spends one submission of its rate. BL_NO "unauthorized" or "rate-limited". */
BL_MUST_USE bl_status bl_auth_check(bl_auth *auth, bl_exchange *exchange, bl_slice secret,
                                    bool counted, bl_grant *grant, bl_error *error);

#endif
