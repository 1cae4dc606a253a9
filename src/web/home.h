/* The home page. */
#ifndef BL_WEB_HOME_H
#define BL_WEB_HOME_H

#include "web/page.h"

/* The pages, as the table of routes calls them. */
BL_MUST_USE bl_status bl_home_page(bl_page_context *context, bl_error *error);

#endif
