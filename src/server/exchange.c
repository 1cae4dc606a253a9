#include "server/exchange.h"

#include "json/write.h"

/* The codes of BL_NO that are not 422. */
static const struct {
    const char *code;
    unsigned status;
} refusals[] = {
    {"json", 400},      {"yaml", 400},         {"damaged", 400},   {"cut-off", 400},
    {"empty", 400},     {"unauthorized", 401}, {"forbidden", 403}, {"read-only", 403},
    {"not-found", 404}, {"method", 405},       {"ambiguous", 409}, {"too-large", 413},
    {"limit", 413},     {"rate-limited", 429},
};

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
