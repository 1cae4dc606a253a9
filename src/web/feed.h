/* The newest runs, records, corrections and notes that pass a filter, as Atom (RFC 4287). */
#ifndef BL_WEB_FEED_H
#define BL_WEB_FEED_H

#include "web/page.h"

BL_MUST_USE bl_status bl_feed_page(bl_page_context *context, bl_error *error);

#endif
