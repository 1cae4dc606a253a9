/* An author's SSH key, used through ssh-keygen as git does. Agents and passphrases then work, and
 * benchlog never reads the key. */
#ifndef BENCHLOG_COMMON_SSH_KEYGEN_H
#define BENCHLOG_COMMON_SSH_KEYGEN_H

#include "base/arena.h"

/* Gives the key's fingerprint, "SHA256:…", without asking for a passphrase. BL_USAGE, naming the
 * type, for a key that is not Ed25519. */
BL_MUST_USE bl_status cli_ssh_fingerprint(bl_arena *arena, const char *key_path,
                                          const char **fingerprint, bl_error *error);

/* So many messages fit one command line, and so one passphrase. */
#define CLI_SSH_MESSAGES_MAX 20000

/* Replaces each message with its SSHSIG blob, which lives in the arena. */
BL_MUST_USE bl_status cli_ssh_sign(bl_arena *arena, const char *key_path, bl_slice *messages,
                                   size_t count, bl_error *error);

#endif
