/* A filter's three tests, from the cheapest to the dearest. A record must pass them all. */
#ifndef BL_QUERY_FILTER_H
#define BL_QUERY_FILTER_H

#include "query/find.h"
#include "query/lookup.h"

/* Kind and state, which need no entry. */
BL_MUST_USE bl_status bl_filter_admits(bl_snapshot *snapshot, const bl_filter *filter,
                                       const bl_summary *summary, bool *admits, bl_error *error);

/* False if the entry's bytes lack a text that they would have to hold. It saves parsing. */
bool bl_filter_may_pass(const bl_filter *filter, bl_kind kind, const char *entry);

/* Texts and dates. It trims the lookup. */
BL_MUST_USE bl_status bl_filter_passes(bl_lookup *lookup, const bl_filter *filter,
                                       const bl_record *record, bool *passes, bl_error *error);

#endif
