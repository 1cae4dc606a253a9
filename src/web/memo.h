/* Answers about the whole log that a server keeps, since they cost a pass over its index. */
#ifndef BL_WEB_MEMO_H
#define BL_WEB_MEMO_H

#include "web/page.h"

/* For one log. Threads may share it. */
typedef struct bl_memo bl_memo;

bl_memo *bl_memo_new(void);
void bl_memo_free(bl_memo *memo);

/* As bl_page_ask with no conditions, through the request's memo if it has one. In a large log the
 * answer may be a little older than the snapshot; its `size` tells. */
BL_MUST_USE bl_status bl_page_recall(bl_page_context *context, bl_search_query *query,
                                     uint64_t limit, cJSON **answer, bl_error *error);

#endif
