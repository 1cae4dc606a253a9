#include "server/courier.h"

#include "net/publish.h"
#include "server/meter.h"
#include "server/news.h"
#include "server/writer.h"
#include "web/web.h"

struct bl_courier {
    bl_log *log;
    const bl_trust *witnesses; /* or NULL */
    bl_publisher *publisher;
    bl_lane *lane; /* gets no exchanges, and so only ticks */
    bl_hash sent;  /* of a note that is published; new cosignatures change it too */
    bl_news news;
    atomic_uint_fast64_t size;
};

static bl_status publish_if_changed(bl_courier *courier, bl_error *error) {
    bl_view view;
    bl_status status = bl_view_open(courier->log, BL_LATEST, &view, error);
    bl_slice note = status == BL_OK ? view.head.checkpoint.note : bl_str("");
    bl_hash latest = bl_sha256(note);
    bool due = status == BL_OK && !bl_hash_equal(&latest, &courier->sent) &&
               bl_note_witnessed(courier->witnesses, note);
    bl_view_close(&view);
    if (!due)
        return status;
    bl_publication publication = {0};
    BL_TRY(bl_publish(courier->publisher, courier->log, &publication, error));
    courier->sent = latest;
    courier->size = publication.tree.size;
    return BL_OK;
}

static void tick(void *context, bl_exchange *none) {
    (void)none;
    bl_courier *courier = context;
    bl_error error;
    bl_news_update(&courier->news, publish_if_changed(courier, &error), &error);
}

bl_status bl_courier_open(bl_log *log, const bl_serve_options *options, const bl_trust *witnesses,
                          bl_courier **opened, bl_error *error) {
    bl_publisher *publisher = NULL;
    *opened = NULL;
    BL_TRY(bl_publisher_open(options->publish, bl_web_verifier(), &publisher, error));
    bl_courier *courier = *opened = bl_alloc(1, sizeof *courier);
    *courier = (bl_courier){.log = log,
                            .witnesses = witnesses,
                            .publisher = publisher,
                            .news = {"publishing", options->tell}};
    courier->lane = bl_lane_new_batched(tick, courier);
    return BL_OK;
}

void bl_courier_close(bl_courier *courier) {
    if (!courier)
        return;
    bl_lane_free(courier->lane);
    tick(courier, NULL);
    bl_publisher_close(courier->publisher);
    free(courier);
}

void bl_courier_metrics(const bl_courier *courier, bl_buf *page) {
    bl_metric_write(page, "published_size", "Entries in the published copy.", courier->size);
    bl_metric_write(page, "publishing_failing", "1 if the last attempt to publish failed.",
                    courier->news.failing);
}
