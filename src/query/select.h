/* Which entries pass a filter.
 *
 * A run also has the words of the records that it names, and a remark passes whatever its run
 * passes, except for kinds, dates, states and ranks. */
#ifndef BL_QUERY_SELECT_H
#define BL_QUERY_SELECT_H

#include "query/filter.h"
#include "query/search.h"

/* Relabels are among them, and paging is not applied. Free `*selected`, on failure too. BL_NO
 * "not-found" or "ambiguous" for a REF that means no one record; a whole digest need not be
 * logged. */
BL_MUST_USE bl_status bl_search_select(bl_search *search, const bl_filter *filter,
                                       bl_bits **selected, bl_error *error);

#endif
