/* The routes that answer with the pages of web/. */
#ifndef BL_SERVER_PAGES_H
#define BL_SERVER_PAGES_H

#include "server/handlers.h"

bl_handler bl_get_page;

/* As bl_service's `explain`: a browser, and any request for a page, gets an error as a page. */
void bl_explain_error(void *context, bl_exchange *exchange, const bl_error *error);

bl_page_request bl_page_request_of(const bl_serving *serving, bl_exchange *exchange,
                                   const cJSON *fields);
void bl_answer_page(bl_exchange *exchange, const bl_page *page);

#endif
