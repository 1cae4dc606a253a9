/* What is the fastest: the first run of each group that a filter reaches. */
#ifndef BL_QUERY_LEADERS_H
#define BL_QUERY_LEADERS_H

#include "query/find.h"

/* A group is listed if one of its runs passes the filter and one has a place in its order. The
 * more such places it has, the earlier it comes.
 *
 *   {size, total, offset, previous,   as in find.h, counting groups
 *    runs,                            in the listed groups, that pass the filter
 *    next,                            the `offset` of the next page, or null
 *    results}                         the first run of each, as find.h lists it, and
 *       {count, ranked,               the group's runs, and those that have a place in its order
 *        matching,                    those that pass the filter, which the first need not
 *        second, lead,                the next value and the first's ratio to it (over 1), or null
 *        shared}                      whether another run ties with it */
bl_search_query bl_search_leaders;

#endif
