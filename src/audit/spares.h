/* Following an input's references, whether the log or only the input has what they name. */
#ifndef BL_AUDIT_SPARES_H
#define BL_AUDIT_SPARES_H

#include "base/map.h"
#include "log/snapshot.h"

/* Records of the input that the log lacks. Starts as {0}. */
typedef struct {
    bl_map positions; /* from a digest to a place in `entries` */
    BL_VECTOR(bl_slice) entries;
    bl_arena arena;
} bl_spares;

void bl_spares_add(bl_spares *spares, const bl_record *record);

/* The record that `record` names in `role`, or NULL if neither has one of the right kind. */
BL_MUST_USE bl_status bl_spares_follow(const bl_spares *spares, bl_snapshot *snapshot,
                                       bl_arena *arena, const bl_record *record, bl_role role,
                                       const bl_record **part, bl_error *error);
void bl_spares_free(bl_spares *spares);

#endif
