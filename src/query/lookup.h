/* What one query remembers, so that it reads a shared reference or ranks a group only once. */
#ifndef BL_QUERY_LOOKUP_H
#define BL_QUERY_LOOKUP_H

#include "base/map.h"
#include "query/group.h"

/* Starts as {snapshot}. */
typedef struct {
    bl_snapshot *snapshot;
    bl_arena arena; /* holds `records` */
    BL_VECTOR(const bl_record *) records;
    size_t bytes;     /* of their entries */
    bl_map by_digest; /* positions in `records` */
    BL_VECTOR(bl_group_member) runs;
    bl_map ranks; /* positions in `runs`, by digest */
} bl_lookup;

/* As bl_snapshot_follow. A NULL `record` gives NULL. The target lasts until bl_lookup_trim. */
BL_MUST_USE bl_status bl_lookup_follow(bl_lookup *lookup, const bl_record *record, bl_role role,
                                       const bl_record **target, bl_error *error);

/* Forgets the records if there are many. Call it between entries. */
void bl_lookup_trim(bl_lookup *lookup);

/* Remembers the ranks of a group that the caller has read, or of one of its runs. */
void bl_lookup_learn(bl_lookup *lookup, const bl_group *group);
void bl_lookup_learn_run(bl_lookup *lookup, const bl_group_member *run);

/* A run with its state and rank. */
BL_MUST_USE bl_status bl_lookup_standing(bl_lookup *lookup, const bl_logged *run,
                                         bl_group_member *standing, bl_error *error);
void bl_lookup_free(bl_lookup *lookup);

#endif
