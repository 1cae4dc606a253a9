/* A record's page. */
#ifndef BL_WEB_RECORD_H
#define BL_WEB_RECORD_H

#include "web/page.h"

BL_MUST_USE bl_status bl_record_page(bl_page_context *context, bl_error *error);

#endif
