/* Which files of a static site new entries put out of date.
 *
 * A new run changes the rank or its "of" for every run of its group. Their badges are always
 * rewritten, but in a large group their pages are not: each says which size it shows, and has its
 * badge. A run's page is rewritten when something is attached to it, and when it gains or loses
 * first place; and with it those of its operation, workload, implementation, hardware and project.
 */
#ifndef BL_WEB_STATIC_CHANGES_H
#define BL_WEB_STATIC_CHANGES_H

#include "base/map.h"
#include "query/search.h"

typedef struct {
    const char *route; /* "hardware" or "projects" */
    const char *name;
} bl_named_page;

/* Starts as {0}. The maps are sets of digests, in the order that they were found. */
typedef struct {
    bl_map records, badges, groups;
    BL_VECTOR(bl_named_page) named;
    bl_arena arena; /* holds the names */
} bl_static_changes;

/* Adds what the entries from `from` on have changed. */
BL_MUST_USE bl_status bl_static_changes_find(bl_search *search, uint64_t from,
                                             bl_static_changes *changes, bl_error *error);
void bl_static_changes_free(bl_static_changes *changes);

#endif
