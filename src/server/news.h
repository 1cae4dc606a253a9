/* Tells the operator when a recurring job starts or stops failing, rather than at each attempt. */
#ifndef BL_SERVER_NEWS_H
#define BL_SERVER_NEWS_H

#include "base/error.h"

#include <stdatomic.h>

/* Starts as {job, tell}. For one thread, but any may read `failing`. */
typedef struct {
    const char *job; /* "signing" */
    void (*tell)(const char *message);
    atomic_bool failing;
    bl_error last;
} bl_news;

/* `error` is read only if `status` is not BL_OK. */
void bl_news_update(bl_news *news, bl_status status, const bl_error *error);

#endif
