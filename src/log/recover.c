/* Gives a signer a new state, from the log itself. */
#include "log/recover.h"

#include "log/settings.h"
#include "log/write_session.h"

static bl_status recover(bl_write_session *session, bool abandon, bl_error *error) {
    bl_snapshot *snapshot = &session->snapshot;
    BL_TRY(bl_snapshot_trust(snapshot, NULL, NULL, error));
    bl_status status =
        bl_signer_state_read(session->stem, snapshot->settings.origin, &session->edge, error);
    bool forgotten = status != BL_OK;
    if (forgotten && !bl_error_is(error, BL_E_NO_STATE) && !bl_error_is(error, BL_E_BAD_STATE))
        return status;
    if (!forgotten && !abandon &&
        bl_signer_state_check(&session->edge, snapshot->txn, error) != BL_OK)
        return bl_error_prefix(error, "not recovered (--abandon overrides this, and forks the log "
                                      "if anyone saw the lost checkpoint)");
    uint64_t latest = snapshot->head.checkpoint.tree.size;
    /* A log from before a rotation does not know the key, but the key's state knows the log. */
    bool vouched = !forgotten && !abandon && session->edge.size > 0;
    if (!vouched &&
        bl_settings_key_match(&snapshot->settings, session->signer->ring) == BL_KEYS_FOREIGN)
        return bl_write_session_check_key(session, error);
    session->edge.size = forgotten || abandon ? latest : BL_MAX(latest, session->edge.size);
    BL_TRY(bl_write_session_ask_guards(session, error));
    session->edge = (bl_edge){0};
    BL_TRY(bl_signer_state_advance(&session->edge, snapshot->txn, error));
    /* The entries give the stored root. They must also give the one that was last signed. */
    session->outcome->tree = bl_edge_tree(&session->edge);
    bl_proof proof;
    BL_TRY(
        bl_consistency_prove(bl_store_tree(snapshot->txn), latest, snapshot->size, &proof, error));
    BL_TRY(bl_consistency_check(&proof, &snapshot->head.checkpoint.tree, &session->outcome->tree,
                                error));
    snapshot->settings.mirror = false;
    BL_TRY(bl_settings_put(snapshot->txn, &snapshot->settings, error));
    return bl_write_session_sign(session, error);
}

bl_status bl_signer_recover(bl_signer *signer, bool abandon, bl_outcome *outcome, bl_error *error) {
    bl_write_session session = {.log = signer->log, .signer = signer, .outcome = outcome};
    bl_status status = bl_write_session_begin_when_due(&session, error);
    return bl_write_session_end(&session,
                                status == BL_OK ? recover(&session, abandon, error) : status);
}
