/* SSH signatures (OpenSSH's PROTOCOL.sshsig), in the one form that benchlog accepts: version 1, an
 * Ed25519 key of prime order, a canonical S, the namespace below, an empty reserved field, SHA-512
 * and no trailing bytes. */
#ifndef BL_RECORD_SSHSIG_H
#define BL_RECORD_SSHSIG_H

#include "base/hash.h"

#define BL_SSH_NAMESPACE "benchlog"
#define BL_SSH_KEY_TYPE "ssh-ed25519"
#define BL_SSH_FINGERPRINT_PREFIX "SHA256:"

typedef struct {
    uint8_t bytes[32];
} bl_ssh_key;

/* From the bytes that a public key's line holds in base64 (RFC 8709, 4). False for another type. */
bool bl_ssh_key_parse(bl_slice blob, bl_ssh_key *key);

/* The hash of those bytes, and the same as ssh-keygen -l prints it: "SHA256:" and 43 characters. */
bl_hash bl_ssh_key_hash(const bl_ssh_key *key);
bl_hash_text bl_ssh_fingerprint(const bl_ssh_key *key);

typedef struct {
    bl_ssh_key key;
    uint8_t signature[64];
} bl_sshsig;

/* Says what is wrong with the blob, or gives NULL. */
const char *bl_sshsig_parse(bl_slice blob, bl_sshsig *sshsig);
bool bl_sshsig_verify(const bl_sshsig *sshsig, bl_slice message);

/* Adds the blob that a file written by ssh-keygen -Y sign holds. */
bool bl_sshsig_unarmor(bl_slice file, bl_buf *blob);

#endif
