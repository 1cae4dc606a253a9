#include "server/news.h"

#include "base/bytes.h"

void bl_news_update(bl_news *news, bl_status status, const bl_error *error) {
    bl_buf message = {0};
    if (status == BL_OK && news->failing)
        bl_buf_printf(&message, "%s works again", news->job);
    if (status != BL_OK && !(news->failing && bl_error_is(error, news->last.code))) {
        bl_buf_printf(&message, "%s fails: %s", news->job, error->message);
        news->last = *error;
    }
    news->failing = status != BL_OK;
    if (message.data)
        news->tell(message.data);
    bl_buf_free(&message);
}
