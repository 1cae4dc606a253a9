/* Sending a submission until the server takes it, or it is clear that it will not. */
#ifndef BL_REMOTE_RETRY_H
#define BL_REMOTE_RETRY_H

#include "remote/api.h"

/* As bl_api_send, for a request that is safe to repeat. The cause of a wait is told once, as it
 * begins. Afterwards the request's `attempts` counts every try. */
BL_MUST_USE bl_status bl_send_until_answered(bl_site *site, bl_arena *arena, const char *route,
                                             bl_request *request, const cJSON **reply,
                                             bl_error *error);

#endif
