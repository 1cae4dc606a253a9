/* Witnesses that have reported a greater size than the signer remembers, in "<stem>.objections".
 * Each stops the signer, also once that witness is out of reach, until the operator overrides it
 * or puts back a state that covers its size. */
#ifndef BL_LOG_OBJECTIONS_H
#define BL_LOG_OBJECTIONS_H

#include "base/arena.h"

typedef struct {
    const char *witness; /* its name in the policy */
    uint64_t size;       /* that it reported */
    uint64_t state_size; /* that the signer had by then */
    bool overridden;
} bl_objection;

/* Starts as {0}. */
typedef struct {
    BL_VECTOR(bl_objection) list;
    bool changed;
    bl_arena arena;
} bl_objections;

/* Drops those that a state of `state_size` answers. BL_TROUBLE "bad-state" or "newer-format". */
BL_MUST_USE bl_status bl_objections_read(const char *stem, uint64_t state_size,
                                         bl_objections *objections, bl_error *error);

/* Does nothing unless they changed. */
BL_MUST_USE bl_status bl_objections_write(const char *stem, bl_objections *objections,
                                          bl_error *error);
void bl_objections_free(bl_objections *objections);

/* An override holds for the size that was reported, and not for a greater one. */
void bl_objections_add(bl_objections *objections, const char *witness, uint64_t size,
                       uint64_t state_size);

/* For a witness that has shown a checkpoint of `size` which the log extends. */
void bl_objections_withdraw(bl_objections *objections, const char *witness, uint64_t size);

/* False if that witness has made none. */
bool bl_objections_override(bl_objections *objections, const char *witness);

/* BL_NO "rollback", naming the first that stands. */
BL_MUST_USE bl_status bl_objections_check(const bl_objections *objections, bl_error *error);

#endif
