/* Adding a signing key, and retiring the old one. */
#ifndef BL_LOG_ROTATE_H
#define BL_LOG_ROTATE_H

#include "log/signer.h"

/* Adds a fresh key to the key file, or with `retire` drops all but the newest, and signs again. */
BL_MUST_USE bl_status bl_signer_rotate(bl_signer *signer, bool retire, bl_outcome *outcome,
                                       bl_error *error);

#endif
