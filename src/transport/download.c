#include "transport/download.h"

#include "base/text.h"
#include "transport/export_pointer.h"
#include "transport/http.h"
#include "transport/url.h"

#define READ_SIZE ((size_t)1 << 18)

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

static bl_status open_plain(const char *name, bl_source *source, bl_error *error) {
    return (bl_is_url(name) ? open_url : bl_source_open_file)(name, source, error);
}

bl_status bl_source_read_up_to(const bl_source *source, size_t size, bl_buf *bytes,
                               bl_error *error) {
    for (size_t got = 1; got > 0 && bytes->size < size;) {
        size_t before = bytes->size, room = BL_MIN(size - before, READ_SIZE);
        BL_TRY(source->read(source->context, bl_buf_extend(bytes, room), room, &got, error));
        bl_buf_truncate(bytes, before + got);
    }
    return BL_OK;
}

/* A source whose start has been read already. */
typedef struct {
    bl_source rest;
    bl_buf start;
    size_t taken;
    bool ended; /* `start` is all of it */
    bl_arena arena;
} read_ahead;

static bl_status read_on(void *context, char *bytes, size_t room, size_t *got, bl_error *error) {
    read_ahead *self = context;
    bl_slice part = bl_slice_part(bl_buf_slice(&self->start), self->taken, room);
    if (part.size == 0 && !self->ended)
        return self->rest.read(self->rest.context, bytes, room, got, error);
    memcpy(bytes, part.data, part.size);
    self->taken += *got = part.size;
    return BL_OK;
}

static void close_read_ahead(void *context) {
    read_ahead *self = context;
    bl_source_close(&self->rest);
    bl_buf_free(&self->start);
    bl_arena_free(&self->arena);
    free(self);
}

/* The export is held whole, so that nothing of it is used before its hash has been checked. */
static bl_status follow(read_ahead *self, const bl_export_pointer *pointer, bl_error *error) {
    if (pointer->size > BL_HELD_MAX)
        return bl_fail(error, BL_NO, BL_E_TOO_LARGE,
                       "its export is larger than the limit of %s bytes; name that file itself",
                       bl_grouped(BL_HELD_MAX).text);
    bl_source_close(&self->rest);
    bl_buf_truncate(&self->start, 0);
    BL_TRY(open_plain(pointer->location, &self->rest, error));
    BL_TRY(bl_source_read_up_to(&self->rest, pointer->size + 1, &self->start, error));
    return bl_export_pointer_check(pointer, bl_buf_slice(&self->start), error);
}

static bl_status look_ahead(read_ahead *self, const char *name, bl_error *error) {
    bl_export_pointer pointer;
    BL_TRY(open_plain(name, &self->rest, error));
    BL_TRY(bl_source_read_up_to(&self->rest, BL_POINTER_MAX, &self->start, error));
    self->ended = self->start.size < BL_POINTER_MAX;
    if (self->ended &&
        bl_export_pointer_parse(&self->arena, name, bl_buf_slice(&self->start), &pointer) &&
        follow(self, &pointer, error) != BL_OK)
        return bl_error_prefix(error, "%s", bl_url_shown(name).text);
    return BL_OK;
}

bl_status bl_source_open(const char *name, bl_source *source, bl_error *error) {
    read_ahead *self = bl_alloc(1, sizeof *self);
    bl_status status = look_ahead(self, name, error);
    if (status != BL_OK) {
        close_read_ahead(self);
        return status;
    }
    *source = (bl_source){.name = self->rest.name,
                          .size = self->ended ? self->start.size : self->rest.size,
                          .read = read_on,
                          .close = close_read_ahead,
                          .context = self};
    return BL_OK;
}
