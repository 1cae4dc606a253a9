/* What a file shows of a run's state and rank: from its Corrections, and from its standing. */
#ifndef BL_VERIFY_STATE_H
#define BL_VERIFY_STATE_H

#include "verify/check.h"

/* A Correction of the subject. */
typedef struct {
    uint64_t index;
    const bl_record *record;
} bl_logged_correction;

/* Settles the subject's state and rank. `standing` is a citation's member, or NULL. */
BL_MUST_USE bl_status bl_check_state(bl_check *check, const bl_logged_correction *corrections,
                                     size_t count, const cJSON *standing, bl_error *error);

#endif
