#include "log/signer.h"

#include "log/pace.h"
#include "log/write_session.h"

bl_status bl_signer_open(bl_log *log, const char *key_path, const bl_guard *guards,
                         bl_signer **signer, bl_error *error) {
    *signer = bl_alloc(1, sizeof **signer);
    **signer = (bl_signer){
        .log = log, .key_name = key_path ? bl_strdup(key_path) : NULL, .guards = guards};
    bl_signer_find_key(*signer);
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
    free(signer->key_name);
    free(signer->key_path);
    free(signer);
}

double bl_signer_wait(bl_signer *signer) {
    bl_arena arena = {0};
    bl_settings settings;
    bl_error ignored; /* writing will meet it again */
    double wait = 0;
    if (bl_log_settings(signer->log, &arena, &settings, &ignored) == BL_OK)
        wait = bl_pace_wait(bl_state_stem(&arena, &settings, signer->key_path),
                            settings.checkpoint_interval, false);
    bl_arena_free(&arena);
    return wait;
}

void bl_signer_never_wait(bl_signer *signer) {
    signer->never_waits = true;
}

void bl_signer_override(bl_signer *signer, const char *const *names) {
    signer->overridden = names;
}

void bl_outcome_put(bl_arena *arena, cJSON *result, const bl_outcome *outcome) {
    bl_json_put_uint(arena, result, "size", outcome->tree.size);
    bl_json_put_base64(arena, result, "root", &outcome->tree.root);
    if (outcome->note.size > 0)
        bl_json_put_text(arena, result, "checkpoint", outcome->note.data);
}

static bool guards_accept(const bl_signer *signer, bl_slice note) {
    for (const bl_guard *guard = signer->guards; guard; guard = guard->next)
        if (guard->accepts && !guard->accepts(guard->context, note))
            return false;
    return true;
}

/* Commits at once, so that whichever writer signs next covers all that are waiting. Leaves the
 * outcome without a note if that is to be this one. */
static bl_status commit_and_wait(bl_write_session *session, const bl_change *change,
                                 bl_error *error) {
    const bl_checkpoint *latest = &session->snapshot.head.checkpoint;
    BL_TRY(bl_write_session_commit(session, change, error));
    uint64_t needed = session->snapshot.size;
    bool covered = latest->tree.size >= needed;
    while (!covered && session->wait > 0) {
        BL_TRY(bl_write_session_sleep(session, error));
        BL_TRY(bl_write_session_check_state(session, error));
        covered = latest->tree.size >= needed && guards_accept(session->signer, latest->note);
    }
    if (covered) {
        session->outcome->tree = latest->tree;
        bl_buf_add(&session->outcome->note, latest->note);
    }
    return BL_OK;
}

static bl_status write_and_sign(bl_write_session *session, const bl_change *change,
                                bl_error *error) {
    BL_TRY(bl_write_session_check_state(session, error));
    if (change && session->wait > 0) {
        BL_TRY(commit_and_wait(session, change, error));
        if (session->outcome->note.size > 0)
            return BL_OK;
        change = NULL;
    }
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
    bl_status status = change ? bl_write_session_begin(&session, error)
                              : bl_write_session_begin_when_due(&session, error);
    if (status == BL_OK && signer)
        status = write_and_sign(&session, change, error);
    else if (status == BL_OK && change)
        status = bl_write_session_commit(&session, change, error);
    return bl_write_session_end(&session, status);
}
