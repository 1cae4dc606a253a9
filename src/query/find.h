/* Finding records. The command line, the API and a monitor share one table of filters. */
#ifndef BL_QUERY_FIND_H
#define BL_QUERY_FIND_H

#include "log/snapshot.h"

/* All conditions must hold. Each word of a text must occur, in either letter case. Starts as {0}.
 */
typedef struct {
    uint32_t kinds;  /* a bit for each bl_kind; 0 for any */
    uint32_t states; /* the same for bl_state */
    const char *text, *name, *title, *hardware, *source, *operation, *project;
    const char *since, *until; /* dates, both inclusive */
    /* Paging, which bl_filter_match passes over. */
    bool newest_first, has_start;
    uint64_t start; /* the index to start at: an earlier answer's `next` */
    uint64_t limit; /* 0 for BL_FIND_LIMIT */
    /* Without this a page ends early, even empty, once it has cost about a second. */
    bool patient;
} bl_filter;

#define BL_FIND_LIMIT 25
#define BL_FILTER_FIELDS 14

/* kind, text, name, title, hardware, source, operation, project, state, since, until; and for
 * paging order, start, limit. NULL past the last. */
typedef struct {
    const char *name, *argument, *help;
} bl_filter_field;
const bl_filter_field *bl_filter_field_at(size_t position);

/* Sets one field. `value` must outlive the filter. BL_USAGE "filter" for an unknown name or a bad
 * value, saying what there is to choose from. */
BL_MUST_USE bl_status bl_filter_set(bl_filter *filter, bl_slice name, const char *value,
                                    bl_error *error);

/* The same from one word: "kind=run". A word without "=" is the field `text`. */
BL_MUST_USE bl_status bl_filter_parse(bl_filter *filter, const char *word, bl_error *error);

/* Whether a record of the snapshot passes. An Attestation or a Correction also passes the
 * conditions on names, hardware, source, operation and project if its subject does. */
BL_MUST_USE bl_status bl_filter_match(bl_snapshot *snapshot, const bl_filter *filter,
                                      const bl_record *record, bool *matches, bl_error *error);

/* {size, results: [item], next}, with items as in query.h. `next` is the `start` of the next page,
 * or null after the last. */
BL_MUST_USE bl_status bl_query_find(bl_snapshot *snapshot, bl_arena *arena, const bl_filter *filter,
                                    cJSON **result, bl_error *error);

#endif
