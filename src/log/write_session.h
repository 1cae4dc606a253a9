/* One hold of the writers' lock: the steps that writing, recovery and rotation share. */
#ifndef BL_LOG_WRITE_SESSION_H
#define BL_LOG_WRITE_SESSION_H

#include "log/signer.h"

#include <sys/stat.h>

struct bl_signer {
    bl_log *log;
    char *key_path;
    const bl_guard *guards;
    bl_keyring *ring;
    struct stat loaded; /* the key file, when the ring was read */
};

/* Reads the key file, unless it is unchanged since the last time. */
BL_MUST_USE bl_status bl_signer_load_key(bl_signer *signer, bl_error *error);

typedef struct {
    bl_log *log;
    bl_signer *signer; /* or NULL */
    bl_outcome *outcome;
    int lock, key_lock;
    bl_snapshot snapshot; /* of the write transaction in hand */
    bl_edge edge;         /* the signer's state */
} bl_write_session;

/* Starts from {log, signer, outcome}. End it on failure too; bl_write_session_end passes `status`
 * on. */
BL_MUST_USE bl_status bl_write_session_begin(bl_write_session *session, bl_error *error);
BL_MUST_USE bl_status bl_write_session_end(bl_write_session *session, bl_status status);

/* Checks that the signer holds the log's current key. */
BL_MUST_USE bl_status bl_write_session_check_key(const bl_write_session *session, bl_error *error);

/* The same, and reads the state into `edge` and checks that the log holds its tree. */
BL_MUST_USE bl_status bl_write_session_check_state(bl_write_session *session, bl_error *error);

/* A guard that objects outweighs one that cannot tell. */
BL_MUST_USE bl_status bl_write_session_ask_guards(bl_write_session *session, bl_error *error);

/* Applies and commits a change, and leaves a fresh transaction in hand. */
BL_MUST_USE bl_status bl_write_session_commit(bl_write_session *session, const bl_change *change,
                                              bl_error *error);

/* Signs every entry and commits the transaction in hand. */
BL_MUST_USE bl_status bl_write_session_sign(bl_write_session *session, bl_error *error);

#endif
