#include "server/handlers.h"

#include "httpd/httpd.h"
#include "httpd/metrics.h"
#include "log/static_files.h"
#include "server/auto_publish.h"

#include <inttypes.h>

bl_status bl_serving_read(const bl_serving *serving, uint64_t at, bl_serving_reader *reader,
                          bl_exchange *exchange, bl_error *error) {
    bl_snapshot snapshot;
    bl_status status = bl_snapshot_open(serving->log, at, &snapshot, error);
    if (status == BL_OK)
        status = reader(serving, &snapshot, exchange, error);
    bl_snapshot_close(&snapshot);
    return status;
}

/* A file has one name, so its path is not decoded. A forgiving route is of just one file. */
static bl_status read_file(const bl_serving *serving, bl_snapshot *snapshot, bl_exchange *exchange,
                           bl_error *error) {
    (void)serving;
    bl_answer *answer = &exchange->answer;
    const bl_media *media = NULL;
    const bl_route *route = exchange->route;
    bl_slice path =
        bl_slice_part(route->forgiving ? bl_str(route->pattern) : exchange->path, 1, SIZE_MAX);
    bool packed = false;
    BL_TRY(exchange->accepts_zstd
               ? bl_static_file_get_packed(snapshot, path, &answer->body, &media, &packed, error)
               : bl_static_file_get(snapshot, path, &answer->body, &media, error));
    answer->encoding = packed ? "zstd" : NULL;
    answer->status = 200;
    answer->type = media->content_type;
    answer->cache = media->cache_control;
    answer->compress = media->compressible;
    answer->immutable = strstr(media->cache_control, "immutable") != NULL;
    return BL_OK;
}

bl_status bl_get_file(void *context, bl_exchange *exchange, bl_error *error) {
    return bl_serving_read(context, BL_LATEST, read_file, exchange, error);
}

/* Leads to the latest checkpoint's page, which names the others. */
static bl_status read_history(const bl_serving *serving, bl_snapshot *snapshot,
                              bl_exchange *exchange, bl_error *error) {
    (void)serving, (void)error;
    exchange->answer.status = 302;
    exchange->answer.location = bl_arena_printf(&exchange->arena, "%" PRIu64, snapshot->size);
    return BL_OK;
}

bl_status bl_get_history(void *context, bl_exchange *exchange, bl_error *error) {
    return bl_serving_read(context, BL_LATEST, read_history, exchange, error);
}

static bl_status read_health(const bl_serving *serving, bl_snapshot *snapshot,
                             bl_exchange *exchange, bl_error *error) {
    (void)serving, (void)snapshot, (void)error;
    bl_answer_text(exchange, 200, BL_TYPE_TEXT, bl_str("ok\n"));
    return BL_OK;
}

bl_status bl_get_health(void *context, bl_exchange *exchange, bl_error *error) {
    return bl_serving_read(context, BL_LATEST, read_health, exchange, error);
}

static bl_status read_metrics(const bl_serving *serving, bl_snapshot *snapshot,
                              bl_exchange *exchange, bl_error *error) {
    BL_TRY(bl_httpd_metrics(NULL, exchange, error));
    bl_buf *page = &exchange->answer.body;
    bl_metric_write(page, "tree_size", "Entries under the latest checkpoint.", snapshot->size);
    bl_metric_write(page, "unsigned_entries", "Entries that no checkpoint covers yet.",
                    bl_store_size(snapshot->txn) - snapshot->size);
    bl_metric_write(page, "checkpoint_timestamp_seconds", "When the log reached its signed size.",
                    snapshot->head.time);
    if (serving->writer)
        bl_writer_metrics(serving->writer, page);
    if (serving->auto_publish)
        bl_auto_publish_metrics(serving->auto_publish, page);
    return BL_OK;
}

bl_status bl_get_metrics(void *context, bl_exchange *exchange, bl_error *error) {
    return bl_serving_read(context, BL_LATEST, read_metrics, exchange, error);
}
