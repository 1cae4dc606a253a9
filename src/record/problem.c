#include "record/problem.h"

void bl_problems_add(bl_problems *problems, const char *code, const char *format, ...) {
    if (problems->count++ >= problems->limit)
        return;
    bl_buf message = {0};
    BL_BUF_FORMAT(&message, format);
    bl_problem *problem = bl_arena_alloc(&problems->arena, 1, sizeof *problem);
    problem->code = bl_arena_copy(&problems->arena, bl_str(code));
    problem->message = bl_arena_adopt(&problems->arena, &message).data;
    *(problems->last ? &problems->last->next : &problems->first) = problem;
    problems->last = problem;
}

void bl_problems_move(bl_problems *problems, bl_problems *more) {
    size_t total = problems->count + more->count;
    for (const bl_problem *problem = more->first; problem; problem = problem->next)
        bl_problems_add(problems, problem->code, "%s", problem->message);
    problems->count = total;
    bl_problems_free(more);
}

bl_status bl_problems_fail(const bl_problems *problems, bl_error *error) {
    if (!problems->first)
        return bl_fail(error, BL_NO, "refused", "the input was refused");
    return bl_fail(error, BL_NO, problems->first->code, "%s", problems->first->message);
}

void bl_problems_put(bl_arena *arena, cJSON *result, const bl_problems *problems) {
    cJSON *errors = bl_json_put_array(arena, result, "errors");
    for (const bl_problem *problem = problems->first; problem; problem = problem->next) {
        cJSON *entry = bl_json_put_object(arena, errors, NULL);
        bl_json_put_text(arena, entry, "code", problem->code);
        bl_json_put_text(arena, entry, "message", problem->message);
    }
}

void bl_problems_free(bl_problems *problems) {
    bl_arena_free(&problems->arena);
    *problems = (bl_problems){.limit = problems->limit};
}
