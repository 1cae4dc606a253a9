/* Gives a signer a new state, from the log itself. */
#include "log/turn.h"

static bl_status recover(bl_turn *held, bool abandon, bl_error *error) {
    bl_view *view = &held->view;
    BL_TRY(bl_view_trust(view, NULL, NULL, error));
    bl_status status =
        bl_state_read(held->signer->key_path, view->settings.origin, &held->edge, error);
    bool forgotten = status != BL_OK;
    if (forgotten && !bl_error_is(error, "no-state") && !bl_error_is(error, "bad-state"))
        return status;
    if (!forgotten && !abandon && bl_state_check(&held->edge, view->txn, error) != BL_OK)
        return bl_error_prefix(error, "not recovered (--abandon overrides this, and forks the log "
                                      "if anyone saw the lost head)");
    uint64_t latest = view->head.checkpoint.tree.size;
    /* A log from before a rotation does not know the key, but the key's state knows the log. */
    bool vouched = !forgotten && !abandon && held->edge.size > 0;
    if (!vouched && bl_settings_kinship(&view->settings, held->signer->ring) == BL_KEYS_FOREIGN)
        return bl_turn_check_key(held, error);
    held->edge.size = forgotten || abandon ? latest : BL_MAX(latest, held->edge.size);
    BL_TRY(bl_turn_ask_guards(held, error));
    held->edge = (bl_edge){0};
    BL_TRY(bl_state_advance(&held->edge, view->txn, error));
    /* The entries give the stored root. They must also give the one that was last signed. */
    held->outcome->tree = bl_edge_tree(&held->edge);
    bl_proof proof;
    BL_TRY(bl_consistency_prove(bl_store_tree(view->txn), latest, view->size, &proof, error));
    BL_TRY(bl_consistency_check(&proof, &view->head.checkpoint.tree, &held->outcome->tree, error));
    view->settings.mirror = false;
    BL_TRY(bl_settings_put(view->txn, &view->settings, error));
    return bl_turn_sign(held, error);
}

bl_status bl_signer_recover(bl_signer *signer, bool abandon, bl_outcome *outcome, bl_error *error) {
    bl_turn held = {signer->log, signer, outcome};
    bl_status status = bl_turn_begin(&held, error);
    return bl_turn_end(&held, status == BL_OK ? recover(&held, abandon, error) : status);
}
