#include "transport/download.h"

#include "transport/http.h"
#include "transport/url.h"

typedef struct {
    bl_http *http;
    bl_request request;
    bl_slice unread; /* of the request's reply */
    char *url;
    bl_url_text name;
} download;

static bl_status refill(download *self, bl_error *error) {
    BL_TRY(bl_http_read(&self->request, error));
    self->unread = bl_buf_slice(&self->request.reply);
    return BL_OK;
}

static bl_status read_download(void *context, char *bytes, size_t room, size_t *got,
                               bl_error *error) {
    download *self = context;
    if (self->unread.size == 0)
        BL_TRY(refill(self, error));
    *got = BL_MIN(room, self->unread.size);
    memcpy(bytes, self->unread.data, *got);
    self->unread = bl_slice_part(self->unread, *got, SIZE_MAX);
    return BL_OK;
}

static void close_download(void *context) {
    download *self = context;
    bl_request_free(&self->request);
    bl_http_free(self->http);
    free(self->url);
    free(self);
}

static bl_status open_url(const char *url, bl_source *source, bl_error *error) {
    download *self = bl_alloc(1, sizeof *self);
    *self = (download){.http = bl_http_new(), .url = bl_strdup(url), .name = bl_url_shown(url)};
    self->request = (bl_request){.url = self->url, .limit = BL_DOWNLOAD_MAX, .streamed = true};
    bl_http_start(self->http, &self->request);
    bl_status status = refill(self, error);
    if (status == BL_OK)
        *source = (bl_source){.name = self->name.text,
                              .size = 0,
                              .read = read_download,
                              .close = close_download,
                              .context = self};
    else
        close_download(self);
    return status;
}

bl_status bl_source_open(const char *name, bl_source *source, bl_error *error) {
    return (bl_is_url(name) ? open_url : bl_source_open_file)(name, source, error);
}
