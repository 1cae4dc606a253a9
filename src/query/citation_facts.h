/* What a citation proves, as the formats of render/reference.h print it. */
#ifndef BL_QUERY_CITATION_FACTS_H
#define BL_QUERY_CITATION_FACTS_H

#include "log/snapshot.h"
#include "tlog/trust.h"

/* Checks a citation from anywhere under `trust`, and says what it proves:
 *
 *   {citation,               the benchlog-citation/v1 object itself
 *    digest, index, kind, observedAt, status, measurement,   of its subject
 *    credit,                 as query/credit.h gives it
 *    title, authors,         the credit's; a run without authors gets those of its kernel
 *    origin, key, size,      of its checkpoint; `key` is the verifier key that signed it
 *    state,                  of a run, if a Correction or a standing proves it; else null
 *    rank, of, standingSize, what its standing asserts, or null
 *    warnings}               [{code, message}]: "retracted", "superseded", "no-standing", "relabel"
 *
 * `first` is the first entry with the subject's digest, or NULL if that is the subject. */
BL_MUST_USE bl_status bl_cite_check(bl_arena *arena, cJSON *citation, const bl_trust *trust,
                                    const bl_logged *first, cJSON **result, bl_error *error);

/* Adds a warning to such an answer. */
void bl_cite_warn(bl_arena *arena, cJSON *result, const char *code, const char *format, ...)
    BL_PRINTF(4);

#endif
