/* The signer's state: the right edge of the last tree that it signed, in "<stem>.state" (see
 * bl_state_stem). It lives outside the log, so that a log which went back in time cannot take it
 * along. */
#ifndef BL_LOG_SIGNER_STATE_H
#define BL_LOG_SIGNER_STATE_H

#include "store/store.h"

/* BL_TROUBLE "no-state", "bad-state" or "newer-format". */
BL_MUST_USE bl_status bl_signer_state_read(const char *stem, const char *origin, bl_edge *edge,
                                           bl_error *error);
BL_MUST_USE bl_status bl_signer_state_write(const char *stem, const char *origin,
                                            const bl_edge *edge, bl_error *error);

/* Checks that the log holds the tree of `edge`. BL_NO "rollback" or "fork". */
BL_MUST_USE bl_status bl_signer_state_check(const bl_edge *edge, bl_txn *txn, bl_error *error);

/* Extends `edge` over the rest of the log's entries, hashed afresh from storage. BL_TROUBLE
 * "damaged" unless that gives the stored tree. */
BL_MUST_USE bl_status bl_signer_state_advance(bl_edge *edge, bl_txn *txn, bl_error *error);

/* Keeps out other writers with this key, whichever copy of the log they have. */
BL_MUST_USE bl_status bl_signer_state_lock(const char *stem, int *lock, bl_error *error);

/* Reads and checks the state that goes with `key_path`, whose size it gives. Reads no key. */
BL_MUST_USE bl_status bl_signer_state_check_file(const char *key_path, bl_txn *txn, uint64_t *size,
                                                 bl_error *error);

#endif
