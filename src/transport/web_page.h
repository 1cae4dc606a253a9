/* Telling a web page from a log's file. Sign-in portals, and hosts with a page for every missing
 * path, answer 200 with one. That says nothing about the log. */
#ifndef BL_TRANSPORT_WEB_PAGE_H
#define BL_TRANSPORT_WEB_PAGE_H

#include "transport/http.h"

/* Whether the reply, perhaps cut short, is a web page and cannot be the file at `path`. */
bool bl_is_web_page(const bl_request *request, bl_slice path);

#endif
