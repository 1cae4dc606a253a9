/* The others whom a signer consults: a policy's witnesses, then a published copy. */
#ifndef BL_PUBLISH_GUARDS_H
#define BL_PUBLISH_GUARDS_H

#include "log/settings.h"
#include "publish/publish.h"
#include "witness/cosign.h"

/* Starts as {0}, and must not move once it is open. */
typedef struct {
    const bl_guard *first; /* for bl_signer_open; NULL if there are none */
    bl_cosigner *cosigner;
    bl_publisher *publisher;
    bl_guard published;
} bl_guards;

/* Opens those that `settings` names. Close them on failure too, and after the signer. */
BL_MUST_USE bl_status bl_guards_open(const bl_settings *settings, bl_guards *guards,
                                     bl_error *error);
void bl_guards_close(bl_guards *guards);

#endif
