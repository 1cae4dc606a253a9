/* A log on this machine: its folder, its settings and the lock that writers share. */
#ifndef BL_LOG_LOG_H
#define BL_LOG_LOG_H

#include "store/store.h"
#include "tlog/trust.h"

/* Threads may share one. */
typedef struct bl_log bl_log;

typedef struct {
    const char *origin;
    const char *keys; /* every verifier key that has signed, one to a line, oldest first */
    const char *permalink_base; /* or NULL */
    bool mirror;                /* a copy of another's log, which only `mirror` extends */
    /* What a signer consults unless told otherwise: a tlog-policy file, a copy. Each may be NULL.
     */
    const char *witness_policy, *published;
} bl_settings;

typedef struct {
    const char *origin;
    const char *key_path;       /* NULL means "<folder>.key" */
    const char *permalink_base; /* or NULL */
    bool adopt_key; /* use the key that is there, on the caller's word that it has never signed */
} bl_founding;

/* Creates a log with a fresh key, the signer's state and a signed head of size 0. Adds the verifier
 * key to `vkey`. An interrupted one can be run again. */
BL_MUST_USE bl_status bl_log_create(const char *folder, const bl_founding *founding, bl_buf *vkey,
                                    bl_error *error);

/* Creates a log with no key, entry or head, unless the folder holds a log already. */
BL_MUST_USE bl_status bl_log_create_mirror(const char *folder, const bl_settings *settings,
                                           bl_error *error);

BL_MUST_USE bl_status bl_log_open(const char *folder, bool writable, bl_log **log, bl_error *error);
void bl_log_close(bl_log *log);

const char *bl_log_folder(const bl_log *log);
bl_store *bl_log_store(bl_log *log);

/* `key_path` if it is not NULL, else "<folder>.key"; and "<key>.state". Both follow a symbolic
 * link, so that one key never has two states. */
const char *bl_key_path(bl_arena *arena, const char *folder, const char *key_path);
const char *bl_state_path(bl_arena *arena, const char *key_path);

/* Every writer holds this from before its first read to after its last commit. Release it with
 * bl_file_close. */
BL_MUST_USE bl_status bl_log_lock(bl_log *log, int *lock, bl_error *error);

/* Commits, under that lock, a change that adds no entry. A mirror takes those too. */
typedef bl_status bl_upkeep(void *context, bl_txn *txn, bl_error *error);
BL_MUST_USE bl_status bl_log_maintain(bl_log *log, bl_upkeep *apply, void *context,
                                      bl_error *error);

BL_MUST_USE bl_status bl_settings_get(bl_txn *txn, bl_arena *arena, bl_settings *settings,
                                      bl_error *error);
BL_MUST_USE bl_status bl_settings_put(bl_txn *txn, const bl_settings *settings, bl_error *error);

/* The same as bl_settings_get, from a snapshot of its own. */
BL_MUST_USE bl_status bl_log_settings(bl_log *log, bl_arena *arena, bl_settings *settings,
                                      bl_error *error);

/* {origin, keys: [verifier key], permalinkBase, mirror, witnessPolicy, published} */
cJSON *bl_settings_json(bl_arena *arena, const bl_settings *settings);

/* The keys that the log lists as its own, with no quorum. BL_TROUBLE "damaged". */
BL_MUST_USE bl_status bl_settings_trust(bl_arena *arena, const bl_settings *settings,
                                        bl_trust *trust, bl_error *error);

/* Whether the ring holds the newest of the settings' keys, only earlier ones, or none. */
typedef enum { BL_KEYS_CURRENT, BL_KEYS_EARLIER, BL_KEYS_FOREIGN } bl_kinship;
bl_kinship bl_settings_kinship(const bl_settings *settings, const bl_keyring *ring);

/* `keys` with the ring's as the newest. */
const char *bl_keys_with(bl_arena *arena, const char *keys, const bl_keyring *ring);

/* Checks an http(s) URL for `permalink_base`, and gives it without a final slash. BL_USAGE. */
BL_MUST_USE bl_status bl_permalink_base_parse(bl_arena *arena, const char *url, const char **base,
                                              bl_error *error);

#endif
