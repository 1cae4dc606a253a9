/* Computing the rows of a Standings entry, for the log that makes one and the auditor who checks
 * it. */
#ifndef BL_STANDINGS_TALLY_H
#define BL_STANDINGS_TALLY_H

#include "standings/rows.h"

typedef struct {
    bl_hash subject;
    bl_state state;
} bl_corrected;

/* All that the rows depend on in some entries. Starts as {0}. */
typedef struct {
    BL_VECTOR(bl_group_member) runs;
    BL_VECTOR(bl_corrected) corrections;
} bl_tally;

/* Adds the store's entries in `range`, on all cores. */
BL_MUST_USE bl_status bl_tally_scan(bl_tally *tally, bl_txn *txn, bl_range range, bl_error *error);

/* Replaces `rows` with those of the Standings entry at index `size`. The tally must hold exactly
 * the entries before that one; later ones may be added afterwards. */
void bl_tally_rows(bl_tally *tally, uint64_t size, bl_rows *rows);
void bl_tally_free(bl_tally *tally);

#endif
