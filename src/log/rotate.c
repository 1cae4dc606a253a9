/* Adds a signing key, or retires the old one. */
#include "log/rotate.h"

#include "log/write_session.h"

static bl_status rotate(bl_write_session *session, bool retire, bl_error *error) {
    bl_signer *signer = session->signer;
    BL_TRY(bl_write_session_check_state(session, error));
    BL_TRY(bl_write_session_ask_guards(session, error));
    if (retire != (bl_keyring_count(signer->ring) > 1))
        return bl_fail(error, BL_NO, BL_E_ROTATION,
                       retire ? "%s holds one key, so there is none to retire"
                              : "%s holds two keys already; finish that rotation with --retire",
                       signer->key_path);
    signer->loaded = (struct stat){0}; /* the ring is about to differ from the file */
    if (!retire) {
        BL_TRY(bl_keyring_add(signer->ring, error));
        BL_TRY(bl_keyring_save(signer->ring, signer->key_path, true, error));
        return bl_write_session_sign(session, error);
    }
    /* The old key is erased only once the witnesses have cosigned a head without it. */
    bl_keyring_retire(signer->ring);
    BL_TRY(bl_write_session_sign(session, error));
    return bl_keyring_save(signer->ring, signer->key_path, true, error);
}

bl_status bl_signer_rotate(bl_signer *signer, bool retire, bl_outcome *outcome, bl_error *error) {
    bl_write_session session = {.log = signer->log, .signer = signer, .outcome = outcome};
    bl_status status = bl_write_session_begin_when_due(&session, error);
    return bl_write_session_end(&session,
                                status == BL_OK ? rotate(&session, retire, error) : status);
}
