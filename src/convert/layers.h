/* Puts a bundle together from what the file states, what the user adds, and placeholders. What the
 * file states always stands. */
#ifndef BL_CONVERT_LAYERS_H
#define BL_CONVERT_LAYERS_H

#include "convert/result.h"

#define BL_NOT_ASSERTED "not_asserted"

typedef struct {
    bl_arena *arena;
    const bl_convert_options *options;
    bl_result *result;     /* whose `missing` and `remarks` grow */
    const char *file_time; /* for --observed-at file */
    cJSON *bundle;
    cJSON *conflicts; /* sentences, each a reason to refuse it */
} bl_layers;

/* The members of a bundle, for a kernel's run or a serving run, each after those that it names. */
typedef struct {
    const char *name;
    bl_kind kind;
} bl_member;

/* Ends with one that has no name. */
const bl_member *bl_members(bool serving);

/* The spec of `member` in a bundle, or NULL. */
const cJSON *bl_member_spec(const cJSON *bundle, const char *member);

BL_PRINTF(2) void bl_layers_conflict(bl_layers *layers, const char *format, ...);

/* Refuses what the file states at `path` of a member's spec, if --like says otherwise. */
void bl_layers_hold_like(bl_layers *layers, const char *member, const char *path);

/* A member's spec. That of --like, else `defaults`; then --describe; then, unless it came from
 * --like, what the file states. `defaults` may be NULL. */
cJSON *bl_layers_spec(bl_layers *layers, const char *member, cJSON *defaults);

/* The environment's spec. Its hardware has a product, or else that is missing. */
cJSON *bl_layers_environment(bl_layers *layers);

/* Sets the run's `observedAt`. */
void bl_layers_time(bl_layers *layers, cJSON *run);

/* Sets `commit` or `version` in `object` from --revision or the file, and gives it, or NULL. */
const char *bl_layers_revision(bl_layers *layers, cJSON *object);

/* Adds a manifest to the bundle. Where the spec is that of --like, so is the metadata. */
cJSON *bl_layers_add(bl_layers *layers, const char *member, bl_kind kind, cJSON *spec,
                     const char *title);

/* Puts --author in a manifest's metadata. */
void bl_layers_authors(bl_layers *layers, cJSON *manifest);

#endif
