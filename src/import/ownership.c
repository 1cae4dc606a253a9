#include "import/ownership.h"

#include "base/clock.h"
#include "log/history.h"

/* The first release kept only the submitter's name. It is this token's if the token existed then,
 * since two tokens never have one name at a time. */
static bool names_token(const bl_arrival *arrival, const bl_import_options *options) {
    if (arrival->token_id)
        return strcmp(arrival->token_id, options->token_id) == 0;
    return strcmp(arrival->submitter, options->submitter) == 0 &&
           strcmp(arrival->submitter, BL_SUBMITTER_OPERATOR) != 0 &&
           strcmp(arrival->submitter, BL_SUBMITTER_LIBRARY) != 0 &&
           strcmp(bl_time_format(arrival->time).text, options->token_created) > 0;
}

bl_status bl_token_submitted(bl_txn *txn, const bl_import_options *options, uint64_t index,
                             bool *submitted, bl_error *error) {
    bl_arena arena = {0};
    bl_arrival arrival;
    bl_status status = bl_arrival_find(txn, &arena, index, &arrival, error);
    *submitted = status == BL_OK && names_token(&arrival, options);
    bl_arena_free(&arena);
    return status == BL_NO ? BL_OK : status;
}
