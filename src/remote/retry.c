#include "remote/retry.h"

#include "base/clock.h"
#include "base/notice.h"

#include <math.h>
#include <sodium.h>

#define BRIEF_TRIES 6
#define BRIEF_PAUSE 0.05
#define LONGEST_BACKOFF 10.0
#define TIMEOUTS_WHEN_PACED 15

/* Why a try did not settle the submission. */
typedef enum {
    SETTLED,
    LOST,    /* no answer, or one that names no time: a few quick tries */
    FAILING, /* the server is there and cannot do it: backing off, for one timeout */
    PACED,   /* the server is well, and says when it is this client's turn */
} setback;

static setback judge(bl_status status, const bl_request *request, const cJSON *reply) {
    long code = request->code;
    const char *cause = bl_json_text(reply, "error.code");
    if (status != BL_OK)
        return status == BL_TROUBLE ? LOST : SETTLED;
    if (code != 408 && code != 429 && code != 500 && (code < 502 || code > 504))
        return SETTLED;
    if (request->retry_after <= 0)
        return LOST;
    return code == 429 || (cause && strcmp(cause, BL_E_TOO_SOON) == 0) ? PACED : FAILING;
}

/* Seconds before the next try, or a negative number if there is to be none. */
static double pause_after(setback kind, const bl_request *request, unsigned tries, double spent) {
    double jitter = 1 + randombytes_uniform(256) / 1024.0, doubled = ldexp(1, (int)tries - 1);
    double pause = request->retry_after, allowed = request->timeout;
    if (kind == SETTLED || (kind == LOST && tries >= BRIEF_TRIES))
        return -1;
    if (kind == LOST) {
        pause = BRIEF_PAUSE * doubled * jitter;
        allowed *= 2;
    } else if (kind == FAILING) {
        pause = BL_MAX(pause, BL_MIN(doubled, LONGEST_BACKOFF)) * jitter;
    } else {
        pause += jitter - 1;
        allowed *= TIMEOUTS_WHEN_PACED;
    }
    return spent + pause < allowed ? pause : -1;
}

static void tell(bl_site *site, setback kind, const bl_request *request, const cJSON *reply) {
    const char *message = bl_json_text(reply, "error.message");
    if (kind == PACED)
        bl_notice("%s: %.1000s; waiting %.0f s", bl_site_name(site),
                  message ? message : "too many requests", request->retry_after);
    else
        bl_notice("%s: %.1000s; trying again for up to %u s", bl_site_name(site),
                  message ? message : "the server cannot answer now", request->timeout);
}

bl_status bl_send_until_answered(bl_site *site, bl_arena *arena, const char *route,
                                 bl_request *request, const cJSON **reply, bl_error *error) {
    double start = bl_clock_steady();
    setback told = LOST;
    request->once = true;
    for (unsigned tries = 1;; tries++) {
        bl_status status = bl_api_send(site, arena, route, request, reply, error);
        setback kind = judge(status, request, *reply);
        double pause = pause_after(kind, request, tries, bl_clock_steady() - start);
        request->attempts = tries;
        if (pause < 0)
            return status;
        if (kind != LOST && kind != told) {
            tell(site, kind, request, *reply);
            told = kind;
        }
        request->delay = pause;
    }
}
