/* The JSON objects of the evidence formats, read strictly from a table of their members. */
#ifndef BL_VERIFY_MEMBERS_H
#define BL_VERIFY_MEMBERS_H

#include "verify/check.h"

/* Each with what it is read into. */
typedef enum {
    BL_MEMBER_TEXT,     /* bl_slice */
    BL_MEMBER_WHOLE,    /* uint64_t */
    BL_MEMBER_DIGEST,   /* bl_hash */
    BL_MEMBER_HASH,     /* bl_hash, from base64 */
    BL_MEMBER_PROOF,    /* bl_proof */
    BL_MEMBER_OBJECT,   /* const cJSON * */
    BL_MEMBER_LIST,     /* const cJSON *, not empty */
    BL_MEMBER_ANY_LIST, /* the same, perhaps empty */
} bl_member_type;

typedef struct {
    const char *key;
    bl_member_type type;
    void *into;
    bool optional; /* if it is absent, `into` is left alone */
} bl_member;

/* The members that hold a bl_proven: as an entry, and as a row. */
// clang-format off
#define BL_ENTRY_MEMBERS(proven)                                                                   \
    {.key = "index", .type = BL_MEMBER_WHOLE, .into = &(proven)->index},                           \
    {.key = "manifest", .type = BL_MEMBER_OBJECT, .into = (void *)&(proven)->value},               \
    {.key = "proof", .type = BL_MEMBER_PROOF, .into = &(proven)->proof}
#define BL_ROW_MEMBERS(proven)                                                                     \
    {.key = "row", .type = BL_MEMBER_OBJECT, .into = (void *)&(proven)->value},                    \
    {.key = "rowIndex", .type = BL_MEMBER_WHOLE, .into = &(proven)->index},                        \
    {.key = "rowProof", .type = BL_MEMBER_PROOF, .into = &(proven)->proof}
// clang-format on

/* `members` ends in {0}, and `what` names the object in messages. A member that is unknown,
 * missing or of another type is BL_NO "format". */
BL_MUST_USE bl_status bl_members_read(const cJSON *object, const char *what,
                                      const bl_member *members, bl_error *error);

void bl_members_put_proof(bl_arena *arena, cJSON *object, const char *key, const bl_proof *proof);

/* Each copies the value. */
void bl_members_put_entry(bl_arena *arena, cJSON *object, const bl_proven *entry);
void bl_members_put_row(bl_arena *arena, cJSON *object, const bl_proven *row);

#endif
