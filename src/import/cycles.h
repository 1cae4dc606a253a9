/* Supersessions never form a cycle. */
#ifndef BL_IMPORT_CYCLES_H
#define BL_IMPORT_CYCLES_H

#include "base/map.h"
#include "log/snapshot.h"

/* The supersessions that checks have read so far, so that a series of checks reads each Correction
 * at most three times. Starts as {0}. */
typedef struct {
    bl_map positions; /* from a run's digest to its place in `runs` */
    BL_VECTOR(struct bl_succession_run) runs;
    uint64_t size;   /* of the snapshot at the last check */
    uint64_t checks; /* how many there have been */
} bl_successions;

/* Checks a new record by its references. BL_NO "cycle" if it supersedes a run by one that the log
 * says is superseded, in one step or many, by that run. Each snapshot must extend the one before.
 */
BL_MUST_USE bl_status bl_successions_check(bl_successions *known, bl_snapshot *snapshot,
                                           const bl_reference *references, size_t count,
                                           bl_error *error);

/* Leaves it as {0}. */
void bl_successions_free(bl_successions *known);

#endif
