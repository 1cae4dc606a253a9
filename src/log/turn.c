#include "log/turn.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

bl_status bl_signer_load_key(bl_signer *signer, bl_error *error) {
    struct stat file = {0};
    if (stat(signer->key_path, &file) == 0 && signer->ring &&
        file.st_ino == signer->loaded.st_ino &&
        memcmp(&file.st_ctim, &signer->loaded.st_ctim, sizeof file.st_ctim) == 0)
        return BL_OK;
    bl_keyring_free(signer->ring);
    signer->ring = NULL;
    signer->loaded = file;
    return bl_keyring_load(signer->key_path, BL_KEY_LOG, &signer->ring, error);
}

static bl_status begin_transaction(bl_turn *held, bl_error *error) {
    bl_view *view = &held->view;
    bl_view_close(view);
    BL_TRY(bl_txn_open(bl_log_store(held->log), true, &view->txn, error));
    view->size = bl_store_size(view->txn);
    BL_TRY(bl_settings_get(view->txn, &view->arena, &view->settings, error));
    return bl_head_latest(view->txn, &view->arena, &view->head, error);
}

bl_status bl_turn_check_key(const bl_turn *held, bl_error *error) {
    bl_kinship kinship = bl_settings_kinship(&held->view.settings, held->signer->ring);
    if (kinship == BL_KEYS_CURRENT)
        return BL_OK;
    return bl_fail(error, BL_TROUBLE, "wrong-key",
                   "%s is %s key of the log %s; name the right one with --key, or if key and log "
                   "were restored from either side of a rotation, run `benchlog recover`",
                   held->signer->key_path, kinship == BL_KEYS_EARLIER ? "an earlier" : "not the",
                   held->view.settings.origin);
}

bl_status bl_turn_begin(bl_turn *held, bl_error *error) {
    held->lock = held->key_lock = -1;
    *held->outcome = (bl_outcome){0};
    BL_TRY(bl_log_lock(held->log, &held->lock, error));
    BL_TRY(begin_transaction(held, error));
    if (!held->signer)
        return BL_OK;
    BL_TRY(bl_state_lock(held->signer->key_path, &held->key_lock, error));
    return bl_signer_load_key(held->signer, error);
}

bl_status bl_turn_end(bl_turn *held, bl_status status) {
    if (status != BL_OK)
        bl_buf_free(&held->outcome->note);
    bl_view_close(&held->view);
    bl_file_close(&held->key_lock);
    bl_file_close(&held->lock);
    return status;
}

static bl_status check_owned(const bl_turn *held, bl_error *error) {
    if (held->view.settings.mirror)
        return bl_fail(error, BL_NO, "read-only",
                       "%s is a mirror, which only `benchlog mirror` extends; write to the log "
                       "itself, or if that is lost, see `benchlog recover --help`",
                       bl_log_folder(held->log));
    return BL_OK;
}

bl_status bl_turn_check_state(bl_turn *held, bl_error *error) {
    const bl_view *view = &held->view;
    BL_TRY(check_owned(held, error));
    BL_TRY(bl_turn_check_key(held, error));
    BL_TRY(bl_state_read(held->signer->key_path, view->settings.origin, &held->edge, error));
    BL_TRY(bl_state_check(&held->edge, view->txn, error));
    if (view->head.checkpoint.tree.size > held->edge.size)
        return bl_fail(error, BL_NO, "stale-state",
                       "%s.state remembers size %s but the log is signed up to %s, so it is an old "
                       "copy; if this is the newest copy of the log, run `benchlog recover`",
                       held->signer->key_path, bl_grouped(held->edge.size).text,
                       bl_grouped(view->head.checkpoint.tree.size).text);
    return BL_OK;
}

bl_status bl_turn_ask_guards(bl_turn *held, bl_error *error) {
    bl_status worst = BL_OK;
    for (const bl_guard *guard = held->signer->guards; guard && worst != BL_NO;
         guard = guard->next) {
        bl_error said;
        if (guard->before &&
            guard->before(guard->context, &held->view, held->edge.size, &said) != BL_OK) {
            *error = said;
            worst = said.status;
        }
    }
    return worst;
}

bl_status bl_turn_commit(bl_turn *held, const bl_change *change, bl_error *error) {
    bool unchanged = false, again = true;
    while (again) {
        unchanged = again = false;
        bl_txn *txn = held->view.txn;
        BL_TRY(change->apply(change->context, txn, &unchanged, &again, error));
        BL_TRY(bl_tree_read(bl_store_tree(txn), bl_store_size(txn), &held->outcome->tree, error));
        /* A crash from here until the checkpoint is stored leaves entries that no reader sees.
         * The next write signs them. */
        if (!unchanged && !again) {
            BL_TRY(check_owned(held, error));
            BL_TRY(bl_txn_commit(txn, error));
            held->outcome->committed = true;
        }
        BL_TRY(begin_transaction(held, error));
    }
    return BL_OK;
}

static bl_status list_keys(bl_turn *held, bl_error *error) {
    bl_view *view = &held->view;
    const char *listed = view->settings.keys;
    view->settings.keys = bl_keys_with(&view->arena, listed, held->signer->ring);
    return strcmp(listed, view->settings.keys) ? bl_settings_put(view->txn, &view->settings, error)
                                               : BL_OK;
}

/* Signing the same size again renews what it can, and keeps the other witnesses' lines. */
static void keep_cosignatures(const bl_checkpoint *old, bl_buf *note) {
    bl_slice rest = old->signatures;
    bl_buf scratch = {0};
    for (bl_signature_line line; bl_take_signature(&rest, &scratch, &line);) {
        size_t through_name = (size_t)(line.name.data - line.whole.data) + line.name.size + 1;
        if (!memmem(note->data, note->size, line.whole.data, through_name))
            bl_buf_add(note, line.whole);
    }
    bl_buf_free(&scratch);
}

bl_status bl_turn_sign(bl_turn *held, bl_error *error) {
    bl_view *view = &held->view;
    bl_outcome *outcome = held->outcome;
    BL_TRY(bl_state_advance(&held->edge, view->txn, error));
    outcome->tree = bl_edge_tree(&held->edge);
    /* The state is durable before a signature exists, so no crash can make the signer forget one.
     * A crash after it leaves a head that the next write signs again, or extends. */
    BL_TRY(bl_state_write(held->signer->key_path, view->settings.origin, &held->edge, error));
    bl_buf_truncate(&outcome->note, 0);
    BL_TRY(bl_checkpoint_sign(held->signer->ring, &outcome->tree, &outcome->note, error));
    for (const bl_guard *guard = held->signer->guards; guard; guard = guard->next)
        if (guard->after)
            BL_TRY(guard->after(guard->context, view, &outcome->note, error));
    if (view->head.checkpoint.tree.size == view->size)
        keep_cosignatures(&view->head.checkpoint, &outcome->note);
    uint64_t now = bl_clock_now(), time = 0;
    BL_TRY(bl_history_now(view->txn, &time, error));
    outcome->clock_behind = view->head.time > now ? view->head.time - now : 0;
    BL_TRY(list_keys(held, error));
    BL_TRY(bl_head_put(view->txn, bl_buf_slice(&outcome->note), time, error));
    return bl_txn_commit(view->txn, error);
}
