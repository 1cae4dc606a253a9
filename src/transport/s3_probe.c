#include "transport/s3_probe.h"

#include "transport/url.h"

#define CONTENT "benchlog writes this file to test the store. It may be deleted.\n"
#define OTHER_ETAG "\"00000000000000000000000000000000\""
#define TRIES 3 /* where equal bytes get new ETags, another publisher's probe may come between */

typedef struct {
    bl_http *http;
    const char *url;
    const bl_aws_key *key;
    bl_request *request;
    bl_arena arena;
} prober;

const char *bl_s3_condition(bl_arena *arena, const char *etag, bl_etag_form form) {
    bl_slice text = bl_str(etag), inner = text;
    if (text.size == 0)
        return "If-None-Match: *";
    if (form == BL_ETAG_UNQUOTED && bl_take_literal(&inner, "\""))
        (void)bl_take_until(&inner, '"', &text);
    return bl_arena_printf(arena, "If-Match: %.*s", BL_SLICE_ARGS(text));
}

static bl_status refuse(const prober *self, const char *fault, bl_error *error) {
    return bl_fail(error, BL_TROUBLE, BL_E_UNCONDITIONAL,
                   "%s: the store %s, so publishing there is not safe; use one with conditional "
                   "writes, or publish to a folder and copy that, the checkpoint last",
                   bl_url_shown(self->url).text, fault);
}

static bl_status put(prober *self, const char *condition, bool *written, bl_error *error) {
    bl_request *request = self->request;
    bl_request_free(request);
    *request = (bl_request){.method = "PUT",
                            .url = self->url,
                            .headers = {"Content-Type: text/plain", condition},
                            .body = bl_str(CONTENT),
                            .aws = self->key,
                            .limit = BL_REFUSAL_MAX};
    BL_TRY(bl_http_send(self->http, request, error));
    *written = request->code == 200;
    if (condition && request->code == 501)
        return refuse(self, "does not implement conditional writes", error);
    return *written || (condition && request->code == 412) ? BL_OK : BL_NO;
}

static bl_status find_form(prober *self, bl_etag_form *form, bl_error *error) {
    bool written = false;
    for (int i = 0; i < TRIES; i++) {
        BL_TRY(put(self, NULL, &written, error));
        const char *etag = bl_arena_copy(&self->arena, bl_str(self->request->etag));
        if (!etag[0])
            return refuse(self, "gives no ETag", error);
        for (*form = BL_ETAG_AS_GIVEN; *form <= BL_ETAG_UNQUOTED; ++*form) {
            BL_TRY(put(self, bl_s3_condition(&self->arena, etag, *form), &written, error));
            if (written)
                return BL_OK;
        }
    }
    return refuse(self, "matches no ETag in If-Match", error);
}

static bl_status probe(prober *self, bl_etag_form *form, bl_error *error) {
    bool written = false;
    BL_TRY(find_form(self, form, error));
    BL_TRY(put(self, bl_s3_condition(&self->arena, "", *form), &written, error));
    if (written)
        return refuse(self, "ignores If-None-Match", error);
    BL_TRY(put(self, bl_s3_condition(&self->arena, OTHER_ETAG, *form), &written, error));
    return written ? refuse(self, "ignores If-Match", error) : BL_OK;
}

bl_status bl_s3_probe(bl_http *http, const char *url, const bl_aws_key *key, bl_request *request,
                      bl_etag_form *form, bl_error *error) {
    prober self = {.http = http, .url = url, .key = key, .request = request};
    bl_status status = probe(&self, form, error);
    if (status != BL_OK)
        *form = BL_ETAG_UNKNOWN;
    bl_arena_free(&self.arena);
    return status;
}
