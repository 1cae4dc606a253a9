/* The page that stands in for one that could not be made. */
#ifndef BL_WEB_FAILURE_H
#define BL_WEB_FAILURE_H

#include "web/page.h"

bl_page bl_failure_page(const bl_page_context *failed, const bl_error *error);

/* An error in words for a visitor, who has no command line and cannot repair the log. */
const char *bl_failure_text(const bl_error *error);

#endif
