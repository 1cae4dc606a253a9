/* One hold of the writers' lock: the steps that writing, recovery and rotation share. */
#ifndef BL_LOG_WRITE_SESSION_H
#define BL_LOG_WRITE_SESSION_H

#include "log/signer.h"

#include <sys/stat.h>

struct bl_signer {
    bl_log *log;
    char *key_name; /* as it was given, or NULL */
    char *key_path; /* where that last led */
    const bl_guard *guards;
    bl_keyring *ring;
    struct stat loaded; /* the key file, when the ring was read */
    bool never_waits;
    const char *const *overridden; /* or NULL */
};

/* Sets `key_path`. A mounted secret is a link that moves when it is updated. */
void bl_signer_find_key(bl_signer *signer);

/* Reads the key file, unless it is unchanged since the last time. */
BL_MUST_USE bl_status bl_signer_load_key(bl_signer *signer, bl_error *error);

typedef struct {
    bl_log *log;
    bl_signer *signer; /* or NULL */
    bl_outcome *outcome;
    int lock, key_lock;
    bl_snapshot snapshot; /* of the write transaction in hand */
    bl_edge edge;         /* the signer's state */
    const char *stem;     /* of the signer's files */
    double wait;          /* seconds until it may ask the guards and sign */
    double asked;         /* when it began to ask them */
    bool told;            /* the user, of a wait */
    bool signed_any;
    bl_guard_session shared;
    bl_arena arena;
} bl_write_session;

/* Starts from {log, signer, outcome}. End it on failure too; bl_write_session_end passes `status`
 * on. */
BL_MUST_USE bl_status bl_write_session_begin(bl_write_session *session, bl_error *error);
BL_MUST_USE bl_status bl_write_session_end(bl_write_session *session, bl_status status);

/* The same, once `wait` is 0. */
BL_MUST_USE bl_status bl_write_session_begin_when_due(bl_write_session *session, bl_error *error);

/* Lets go of the locks for `wait`, and begins again. BL_TROUBLE "too-soon" if the signer never
 * waits. */
BL_MUST_USE bl_status bl_write_session_sleep(bl_write_session *session, bl_error *error);

/* Checks that the signer holds the log's current key. */
BL_MUST_USE bl_status bl_write_session_check_key(const bl_write_session *session, bl_error *error);

/* The same, and reads the state into `edge` and checks that the log holds its tree. */
BL_MUST_USE bl_status bl_write_session_check_state(bl_write_session *session, bl_error *error);

/* A guard that objects outweighs one that cannot tell. So does an objection that stands. */
BL_MUST_USE bl_status bl_write_session_ask_guards(bl_write_session *session, bl_error *error);

/* Applies and commits a change, and leaves a fresh transaction in hand. */
BL_MUST_USE bl_status bl_write_session_commit(bl_write_session *session, const bl_change *change,
                                              bl_error *error);

/* Signs every entry and commits the transaction in hand. */
BL_MUST_USE bl_status bl_write_session_sign(bl_write_session *session, bl_error *error);

#endif
