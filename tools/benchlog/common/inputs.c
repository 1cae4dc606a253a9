#include "benchlog/common/inputs.h"

#include "base/text.h"
#include "net/download.h"

bl_status cli_inputs_each(cli_call *call, cli_source_visitor *visit, void *context,
                          bl_error *error) {
    bl_paths paths = {0};
    bl_status status = BL_OK;
    for (size_t i = 0; i < call->operand_count && status == BL_OK; i++)
        status = bl_paths_add(call->arena, &paths, call->operands[i], error);
    for (size_t i = 0; i < paths.count && status == BL_OK; i++) {
        bl_source source = {0};
        status = bl_source_open(paths.items[i], &source, error);
        if (status == BL_OK)
            status = visit(context, &source, error);
        bl_source_close(&source);
    }
    free(paths.items);
    return status;
}

static void add_errors(cli_call *call, const bl_problems *problems) {
    cJSON *result = call->result ? call->result : cli_result(call);
    cJSON *errors = bl_json_put_array(call->arena, result, "errors");
    for (const bl_problem *problem = problems->first; problem; problem = problem->next) {
        cJSON *entry = bl_json_put_object(call->arena, errors, NULL);
        bl_json_put_text(call->arena, entry, "code", problem->code);
        bl_json_put_text(call->arena, entry, "message", problem->message);
    }
}

bl_status cli_problems_show(cli_call *call, const bl_problems *problems, bl_error *error) {
    if (problems->count == 0)
        return BL_OK;
    if (call->json) {
        add_errors(call, problems);
        return bl_problems_fail(problems, error);
    }
    for (const bl_problem *problem = problems->first; problem; problem = problem->next)
        cli_note("%s", problem->message);
    if (problems->count > problems->limit)
        cli_note("and %s more", bl_grouped(problems->count - problems->limit).text);
    return bl_fail(error, BL_NO, "refused", "%s", "");
}
