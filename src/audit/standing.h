/* What a log says now of a run that a file speaks of. */
#ifndef BL_AUDIT_STANDING_H
#define BL_AUDIT_STANDING_H

#include "audit/match.h"
#include "verify/verify.h"

/* Adds a finding if the run has been retracted or superseded. */
BL_MUST_USE bl_status bl_match_state(const bl_match *match, bl_about run, bl_error *error);

/* Reports the run's state and rank in the view, and holds that against the rank expected. Adds
 * "now": {size, state, rank, of} to `facts` unless that is NULL. */
BL_MUST_USE bl_status bl_match_rank(const bl_match *match, const bl_record *run, bl_about about,
                                    cJSON *facts, bl_error *error);

/* The same for the run of a citation or proof whose head the view extends, with "then" as well. */
BL_MUST_USE bl_status bl_match_cited(const bl_match *match, const bl_verified *file,
                                     bl_error *error);

#endif
