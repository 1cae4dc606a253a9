#include "remote/api.h"

#include "transport/web_page.h"
#include "json/read.h"

bl_status bl_api_send(bl_site *site, bl_arena *arena, const char *route, bl_request *request,
                      const cJSON **reply, bl_error *error) {
    *reply = NULL;
    request->limit = BL_DOCUMENT_MAX;
    BL_TRY(bl_site_send(site, bl_arena_printf(arena, "api/v1/%s", route), request, arena, error));
    if (request->method && request->code == 200 && bl_is_web_page(request, bl_str(route)))
        return bl_fail(error, BL_TROUBLE, BL_E_WEB_PAGE,
                       "%s: a web page came in place of the answer, as from a sign-in portal; the "
                       "log may not have got the submission",
                       bl_site_name(site));
    cJSON *value = NULL;
    bl_error ignored;
    if (bl_json_read(arena, bl_buf_slice(&request->reply), (bl_place){route, 1}, &value,
                     &ignored) == BL_OK)
        *reply = value;
    return BL_OK;
}

static bl_status get_record(bl_site *site, bl_arena *arena, const char *ref, const char *rest,
                            bool refusals, const cJSON **reply, bl_error *error) {
    *reply = NULL;
    if (bl_site_kind_of(site) != BL_SITE_WEB)
        return BL_OK;
    bl_buf route = {0};
    bl_request request = {0};
    bl_buf_add_str(&route, "records/");
    bl_buf_add_escaped(&route, bl_str(ref), "");
    bl_buf_printf(&route, "%s%s", rest[0] == '?' ? "" : "/", rest);
    bl_status status = bl_api_send(site, arena, route.data, &request, reply, error);
    const char *code = bl_json_text(*reply, "error.code");
    const char *message = bl_json_text(*reply, "error.message");
    if (request.code != 200)
        *reply = NULL;
    if (status == BL_OK && refusals && !*reply && code && message &&
        (strcmp(code, BL_E_NOT_FOUND) == 0 || strcmp(code, BL_E_AMBIGUOUS) == 0))
        status =
            bl_fail(error, BL_NO, code, "%s says, without proof: %s", bl_site_name(site), message);
    bl_request_free(&request);
    bl_buf_free(&route);
    return status;
}

bl_status bl_api_record(bl_site *site, bl_arena *arena, const char *ref, const char *part,
                        const cJSON **reply, bl_error *error) {
    return get_record(site, arena, ref, part, false, reply, error);
}

bl_status bl_api_record_or_refusal(bl_site *site, bl_arena *arena, const char *ref,
                                   const char *part, const cJSON **reply, bl_error *error) {
    return get_record(site, arena, ref, part, true, reply, error);
}
