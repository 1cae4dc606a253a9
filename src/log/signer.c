#include "log/signer.h"

#include "log/turn.h"

bl_status bl_signer_open(bl_log *log, const char *key_path, const bl_guard *guards,
                         bl_signer **signer, bl_error *error) {
    bl_arena arena = {0};
    *signer = bl_alloc(1, sizeof **signer);
    **signer =
        (bl_signer){log, bl_strdup(bl_key_path(&arena, bl_log_folder(log), key_path)), guards};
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

static bl_status write_and_sign(bl_turn *held, const bl_change *change, bl_error *error) {
    BL_TRY(bl_turn_check_state(held, error));
    bl_error doubt;
    bl_status guarded = bl_turn_ask_guards(held, &doubt);
    if (change && guarded != BL_NO)
        BL_TRY(bl_turn_commit(held, change, error));
    if (guarded != BL_OK) {
        *error = doubt;
        return guarded;
    }
    const bl_checkpoint *latest = &held->view.head.checkpoint;
    if (!change || latest->tree.size < held->view.size)
        return bl_turn_sign(held, error);
    bl_buf_add(&held->outcome->note, latest->note);
    return BL_OK;
}

bl_status bl_log_write(bl_log *log, bl_signer *signer, const bl_change *change, bl_outcome *outcome,
                       bl_error *error) {
    bl_turn held = {log, signer, outcome};
    bl_status status = bl_turn_begin(&held, error);
    if (status == BL_OK && signer)
        status = write_and_sign(&held, change, error);
    else if (status == BL_OK && change)
        status = bl_turn_commit(&held, change, error);
    return bl_turn_end(&held, status);
}
