/* The pages that take filters: the records that pass them, and the leaders of their groups. */
#ifndef BL_WEB_SEARCH_H
#define BL_WEB_SEARCH_H

#include "web/page.h"

BL_MUST_USE bl_status bl_search_page(bl_page_context *context, bl_error *error);
BL_MUST_USE bl_status bl_leaders_page(bl_page_context *context, bl_error *error);

#endif
