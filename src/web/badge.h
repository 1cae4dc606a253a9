/* A run's standing as a small picture, for a README. */
#ifndef BL_WEB_BADGE_H
#define BL_WEB_BADGE_H

#include "web/page.h"

BL_MUST_USE bl_status bl_badge_page(bl_page_context *context, bl_error *error);

#endif
