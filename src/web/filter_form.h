/* The filters of `find` as a form, which the pages of search, of leaders and the feed share. */
#ifndef BL_WEB_FILTER_FORM_H
#define BL_WEB_FILTER_FORM_H

#include "web/page.h"

/* Reads the request's filters, and adds for filters.html: `fields`, their values by name;
 * `controls`; `active`, each with a link that removes it; `narrowed`, whether there is more than a
 * text; and `ignored`, the names that are no filter. The model is whole even after BL_USAGE. */
BL_MUST_USE bl_status bl_filter_form_read(bl_page_context *context, bl_filter *filter,
                                          bl_error *error);

#endif
