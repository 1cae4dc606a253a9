/* Creating a log or a mirror. */
#ifndef BL_LOG_CREATE_H
#define BL_LOG_CREATE_H

#include "log/log.h"
#include "log/settings.h"

typedef struct {
    const char *origin;
    const char *key_path;       /* NULL means "<folder>.key" */
    const char *state;          /* a folder for the signer's state, or NULL for beside the key */
    const char *permalink_base; /* or NULL */
    bool adopt_key; /* use the key that is there, on the caller's word that it has never signed */
} bl_create_options;

/* Creates a log with a fresh key, the signer's state and a signed head of size 0. Adds the verifier
 * key to `vkey`. An interrupted one can be run again. */
BL_MUST_USE bl_status bl_log_create(const char *folder, const bl_create_options *options,
                                    bl_buf *vkey, bl_error *error);

/* Creates a log with no key, entry or head, unless the folder holds a log already. */
BL_MUST_USE bl_status bl_log_create_mirror(const char *folder, const bl_settings *settings,
                                           bl_error *error);

#endif
