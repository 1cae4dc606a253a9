#include "log/signer.h"

#include "log/write_session.h"

bl_status bl_signer_open(bl_log *log, const char *key_path, const bl_guard *guards,
                         bl_signer **signer, bl_error *error) {
    bl_arena arena = {0};
    *signer = bl_alloc(1, sizeof **signer);
    **signer = (bl_signer){.log = log,
                           .key_path = bl_strdup(bl_key_path(&arena, bl_log_folder(log), key_path)),
                           .guards = guards};
    bl_arena_free(&arena);
    bl_status status = bl_signer_load_key(*signer, error);
    if (status != BL_OK) {
        bl_signer_close(*signer);
        *signer = NULL;
    }
    return status;
}

void bl_signer_close(bl_signer *signer) {
    if (!signer)
        return;
    bl_keyring_free(signer->ring);
    free(signer->key_path);
    free(signer);
}

void bl_outcome_put(bl_arena *arena, cJSON *result, const bl_outcome *outcome) {
    bl_json_put_uint(arena, result, "size", outcome->tree.size);
    bl_json_put_base64(arena, result, "root", &outcome->tree.root);
    if (outcome->note.size > 0)
        bl_json_put_text(arena, result, "checkpoint", outcome->note.data);
}

static bl_status write_and_sign(bl_write_session *session, const bl_change *change,
                                bl_error *error) {
    BL_TRY(bl_write_session_check_state(session, error));
    bl_error guard_error;
    bl_status guarded = bl_write_session_ask_guards(session, &guard_error);
    if (change && guarded != BL_NO)
        BL_TRY(bl_write_session_commit(session, change, error));
    if (guarded != BL_OK) {
        *error = guard_error;
        return guarded;
    }
    const bl_checkpoint *latest = &session->snapshot.head.checkpoint;
    if (!change || latest->tree.size < session->snapshot.size)
        return bl_write_session_sign(session, error);
    bl_buf_add(&session->outcome->note, latest->note);
    return BL_OK;
}

bl_status bl_log_write(bl_log *log, bl_signer *signer, const bl_change *change, bl_outcome *outcome,
                       bl_error *error) {
    bl_write_session session = {.log = log, .signer = signer, .outcome = outcome};
    bl_status status = bl_write_session_begin(&session, error);
    if (status == BL_OK && signer)
        status = write_and_sign(&session, change, error);
    else if (status == BL_OK && change)
        status = bl_write_session_commit(&session, change, error);
    return bl_write_session_end(&session, status);
}
