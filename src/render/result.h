/* How views read the members that a result must have. A view and its command agree on names only
 * by convention, so the tests set BENCHLOG_STRICT_VIEWS, under which a missing member aborts.
 * Without it, it reads as null. A member that is null, or lies under one, is not missing.
 *
 * What may be absent, such as a manifest's optional fields, is read with json/tree.h. */
#ifndef BL_RENDER_RESULT_H
#define BL_RENDER_RESULT_H

#include "json/tree.h"

/* The value at `path`, or NULL for null. */
const cJSON *bl_member_at(const cJSON *result, const char *path);

/* For null, these give NULL, 0 and false. */
const char *bl_text_at(const cJSON *result, const char *path);
uint64_t bl_count_at(const cJSON *result, const char *path);
bool bl_flag_at(const cJSON *result, const char *path);

/* The first element of the array at `path`, or NULL. */
const cJSON *bl_first_at(const cJSON *result, const char *path);

/* The whole number at `path`, or 0 if the result leaves it out. */
uint64_t bl_optional_count_at(const cJSON *result, const char *path);

#endif
