/* How an audit's messages speak of records. Every record must have a digest. */
#ifndef BL_AUDIT_DESCRIBE_H
#define BL_AUDIT_DESCRIBE_H

#include "record/record.h"

/* "sol-submission-802 (4a8d4a411bb3)": enough to recognise it, and to give to `benchlog show`. */
const char *bl_audit_name(bl_arena *arena, const bl_record *record);

/* "sol-submission-802 (4a8d4a411bb3, 551717 ns)". The value is exact, so that a small change
 * shows. */
const char *bl_audit_run(bl_arena *arena, const bl_record *run);

/* `title "A" became "B"`: the first member of the metadata that differs. */
const char *bl_audit_relabel(bl_arena *arena, const bl_record *before, const bl_record *after);

#endif
