/* What to try when a search finds nothing. */
#ifndef BL_WEB_SUGGEST_H
#define BL_WEB_SUGGEST_H

#include "web/page.h"

/* Adds `advice` for advice.html: the request with a word respelt or left out, and `overview`. */
BL_MUST_USE bl_status bl_suggestions_put(bl_page_context *context, const bl_filter *filter,
                                         bl_error *error);

#endif
