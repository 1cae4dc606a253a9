#include "httpd/exchange.h"

#include "json/write.h"

#define STATUS_OF(name, code, http_status) {code, http_status},
static const struct {
    const char *code;
    unsigned status;
} refusals[] = {BL_ERROR_CODES(STATUS_OF)};

unsigned bl_status_code(const bl_error *error) {
    if (error->status != BL_NO)
        return error->status == BL_USAGE ? 400 : 503;
    for (size_t i = 0; i < BL_COUNT(refusals); i++)
        if (bl_error_is(error, refusals[i].code))
            return refusals[i].status;
    return 422;
}

void bl_answer_text(bl_exchange *exchange, unsigned status, const char *type, bl_slice text) {
    exchange->answer.status = status;
    exchange->answer.type = type;
    bl_buf_truncate(&exchange->answer.body, 0);
    bl_buf_add(&exchange->answer.body, text);
}

void bl_answer_json(bl_exchange *exchange, unsigned status, const cJSON *value) {
    bl_answer_text(exchange, status, BL_TYPE_JSON, bl_str(""));
    bl_json_write_line(&exchange->answer.body, value);
}

void bl_answer_error(bl_exchange *exchange, const bl_error *error, cJSON *details) {
    bl_arena *arena = &exchange->arena;
    cJSON *reply = details ? details : bl_json_new(arena, cJSON_Object);
    cJSON *member = bl_json_put_object(arena, reply, "error");
    bl_json_put_text(arena, member, "code", error->code);
    bl_json_put_text(arena, member, "message", error->message);
    bl_answer_json(exchange, bl_status_code(error), reply);
    if (error->status == BL_TROUBLE)
        exchange->trouble = bl_json_text(member, "message");
}
