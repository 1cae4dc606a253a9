/* The pages of a comparison group, and of two runs side by side. */
#ifndef BL_WEB_GROUP_H
#define BL_WEB_GROUP_H

#include "web/page.h"

BL_MUST_USE bl_status bl_ranking_page(bl_page_context *context, bl_error *error);
BL_MUST_USE bl_status bl_compare_page(bl_page_context *context, bl_error *error);

#endif
