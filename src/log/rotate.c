/* Adds a signing key, or retires the old one. */
#include "log/turn.h"

static bl_status rotate(bl_turn *held, bool retire, bl_error *error) {
    bl_signer *signer = held->signer;
    BL_TRY(bl_turn_check_state(held, error));
    BL_TRY(bl_turn_ask_guards(held, error));
    if (retire != (bl_keyring_count(signer->ring) > 1))
        return bl_fail(error, BL_NO, "rotation",
                       retire ? "%s holds one key, so there is none to retire"
                              : "%s holds two keys already; finish that rotation with --retire",
                       signer->key_path);
    signer->loaded = (struct stat){0}; /* the ring is about to differ from the file */
    if (!retire) {
        BL_TRY(bl_keyring_add(signer->ring, error));
        BL_TRY(bl_keyring_save(signer->ring, signer->key_path, true, error));
        return bl_turn_sign(held, error);
    }
    /* The old key is erased only once the witnesses have cosigned a head without it. */
    bl_keyring_retire(signer->ring);
    BL_TRY(bl_turn_sign(held, error));
    return bl_keyring_save(signer->ring, signer->key_path, true, error);
}

bl_status bl_signer_rotate(bl_signer *signer, bool retire, bl_outcome *outcome, bl_error *error) {
    bl_turn held = {signer->log, signer, outcome};
    bl_status status = bl_turn_begin(&held, error);
    return bl_turn_end(&held, status == BL_OK ? rotate(&held, retire, error) : status);
}
