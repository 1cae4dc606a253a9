/* The policy ranking-v1: values, ranks, Standings rows. */
#ifndef BL_RECORD_RANK_H
#define BL_RECORD_RANK_H

#include "record/remark.h"
#include "record/score.h"
#include "tlog/merkle.h"

#define BL_POLICY "ranking-v1"

/* All that the policy reads of one run, and the rank that it gives. */
typedef struct {
    bl_hash digest, group;
    uint64_t index;          /* the run's first entry */
    double value, low, high; /* the last two are confidence95 */
    uint32_t rank, of;       /* both 0 for a run without a rank */
    bl_state state;
    bool kernel, passed, has_value, has_interval, source_native;
} bl_group_member;

/* From a run of either kind; active and not yet ranked. */
bl_group_member bl_group_member_of(const bl_record *run, uint64_t index);
bl_group_member bl_group_member_from(const bl_score *score, const bl_hash *digest, uint64_t index);

/* Ranks distinct runs of any number of groups. Leaves them sorted by group, and within a group in
 * rank order with the unranked last. */
void bl_rank(bl_group_member *runs, size_t count);

/* Why the run has no rank ("it was retracted"), or NULL. */
const char *bl_unranked_reason(const bl_group_member *run);

/* The run's Standings row. */
cJSON *bl_standings_row(bl_arena *arena, const bl_group_member *run);

/* The Standings manifest for the entry at index `size`, whose rows make the tree `rows`. */
cJSON *bl_standings_manifest(bl_arena *arena, uint64_t size, const bl_tree *rows);

/* Reads that back from a record of the kind. False if its policy is not BL_POLICY. */
bool bl_standings_read(const bl_record *standings, uint64_t *size, bl_tree *rows);

#endif
