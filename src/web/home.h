/* The pages that say what a log holds: the home page, and the whole lists behind it. */
#ifndef BL_WEB_HOME_H
#define BL_WEB_HOME_H

#include "web/page.h"

BL_MUST_USE bl_status bl_home_page(bl_page_context *context, bl_error *error);
BL_MUST_USE bl_status bl_browse_page(bl_page_context *context, bl_error *error);

/* Asks bl_search_overview for `limit` of each list, and adds the first `shown` for overview.html.
 */
BL_MUST_USE bl_status bl_overview_put(bl_page_context *context, uint64_t limit, uint64_t shown,
                                      cJSON **answer, bl_error *error);

#endif
