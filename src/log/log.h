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
} bl_settings;

/* Creates a log with a fresh key, the signer's state and a signed head of size 0. `key_path` NULL
 * means "<folder>.key". Adds the verifier key to `vkey`. An interrupted one can be run again. */
BL_MUST_USE bl_status bl_log_create(const char *folder, const char *key_path, const char *origin,
                                    const char *permalink_base, bl_buf *vkey, bl_error *error);

/* Creates a log with no key, entry or head, unless the folder holds a log already. */
BL_MUST_USE bl_status bl_log_create_mirror(const char *folder, const bl_settings *settings,
                                           bl_error *error);

BL_MUST_USE bl_status bl_log_open(const char *folder, bool writable, bl_log **log, bl_error *error);
void bl_log_close(bl_log *log);

const char *bl_log_folder(const bl_log *log);
bl_store *bl_log_store(bl_log *log);

/* `key_path` if it is not NULL, else "<folder>.key". */
const char *bl_key_path(bl_arena *arena, const char *folder, const char *key_path);

/* Every writer holds this from before its first read to after its last commit. Release it with
 * bl_file_close. */
BL_MUST_USE bl_status bl_log_lock(bl_log *log, int *lock, bl_error *error);

BL_MUST_USE bl_status bl_settings_get(bl_txn *txn, bl_arena *arena, bl_settings *settings,
                                      bl_error *error);
BL_MUST_USE bl_status bl_settings_put(bl_txn *txn, const bl_settings *settings, bl_error *error);

#endif
