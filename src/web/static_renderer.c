#include "web/static_renderer.h"

#include "base/pipeline.h"
#include "render/format.h"
#include "web/link.h"

#include <inttypes.h>

#define BATCH_SIZE 32
#define HELD_MAX 512 /* pages that wait for their citations to be in place */

typedef struct {
    const char *route, *key; /* a route without a key is a file's name */
} order;

/* Files, and the arena that holds them. Starts as {0}. */
typedef struct {
    BL_VECTOR(bl_static_file) list;
    bl_arena arena;
} pile;

/* One job of the pipeline. */
typedef struct {
    bl_snapshot snapshot; /* these two are opened on first use, and kept */
    bl_search *search;
    order orders[BATCH_SIZE];
    size_t count;
    bl_arena texts, scratch; /* of the orders, and of one page */
    pile ready, cited;       /* the second has the pages whose citations are in the first */
} batch;

struct bl_static_renderer {
    const bl_snapshot *snapshot;
    const bl_static_writer *writer;
    bl_pipeline *pipeline;
    pile held;
    uint64_t done, expected;
};

static void pile_add(pile *files, bl_static_file file) {
    file.path = bl_arena_copy(&files->arena, bl_str(file.path));
    file.bytes.data = bl_arena_copy(&files->arena, file.bytes);
    *BL_PUSH(&files->list) = file;
}

static void pile_clear(pile *files) {
    files->list.count = 0;
    bl_arena_reset(&files->arena);
}

static void pile_free(pile *files) {
    free(files->list.items);
    bl_arena_free(&files->arena);
}

/* Renders the route `path` as the file `name`. */
static bl_status render(batch *job, const char *path, const cJSON *fields, const char *name,
                        bl_page *page, bl_error *error) {
    bl_page_request request = {.path = bl_joined(&job->scratch, "/", "", path),
                               .address = bl_joined(&job->scratch, "/", "", name),
                               .fields = fields,
                               .static_site = true,
                               .search = job->search};
    if (bl_web_render(&job->snapshot, &job->scratch, &request, page, error) != BL_OK)
        return bl_error_prefix(error, "the page %s", name);
    pile_add(page->citation.size ? &job->cited : &job->ready,
             (bl_static_file){.path = name,
                              .bytes = page->body,
                              .content_type = page->content_type,
                              .cache_control = page->cache_control});
    return BL_OK;
}

static bl_status render_list(batch *job, const char *folder, bl_error *error) {
    bl_arena *arena = &job->scratch;
    bl_page page = {0};
    do {
        uint64_t offset = page.next;
        bl_arena_reset(arena);
        cJSON *fields = bl_json_new(arena, cJSON_Object);
        bl_json_put_text(arena, fields, "offset", bl_arena_printf(arena, "%" PRIu64, offset));
        BL_TRY(render(job, folder, fields,
                      bl_joined(arena, folder, "/", bl_static_page_name(arena, offset)), &page,
                      error));
        if (page.citation.size && offset == 0)
            pile_add(&job->ready,
                     (bl_static_file){.path = bl_joined(arena, folder, "/", "citation.json"),
                                      .bytes = page.citation,
                                      .content_type = "application/json",
                                      .cache_control = "no-cache"});
    } while (page.next);
    return BL_OK;
}

static bl_status render_order(batch *job, order wanted, bl_error *error) {
    bl_arena *arena = &job->scratch;
    bl_page page;
    bl_arena_reset(arena);
    if (!wanted.key)
        return render(job, wanted.route, NULL, wanted.route, &page, error);
    const char *folder = bl_static_folder(&job->texts, wanted.route, wanted.key);
    const char *filter = bl_route_filter(wanted.route);
    if (!filter)
        return render_list(job, folder, error);
    cJSON *fields = bl_json_new(arena, cJSON_Object);
    bl_json_put_text(arena, fields, filter, bl_exact_filter(arena, wanted.key));
    BL_TRY(
        render(job, "leaders", fields, bl_joined(arena, folder, "/", "index.html"), &page, error));
    if (strcmp(filter, "project") != 0)
        return BL_OK;
    return render(job, "feed.atom", fields, bl_joined(arena, folder, "/", "feed.atom"), &page,
                  error);
}

static bl_status render_batch(void *context, void *argument, bl_error *error) {
    const bl_static_renderer *renderer = context;
    batch *job = argument;
    if (!job->search) {
        BL_TRY(bl_snapshot_share(renderer->snapshot, &job->snapshot, error));
        BL_TRY(bl_search_open(&job->snapshot, &job->search, error));
    }
    for (size_t i = 0; i < job->count; i++)
        BL_TRY(render_order(job, job->orders[i], error));
    return BL_OK;
}

static bl_status write_pile(const bl_static_writer *writer, pile *files, bl_error *error) {
    for (size_t i = 0; i < files->list.count; i++)
        BL_TRY(writer->write(writer->context, &files->list.items[i], error));
    pile_clear(files);
    return BL_OK;
}

/* Puts all that was written in place, then starts to write the pages that waited for that. */
static bl_status release_held(bl_static_renderer *renderer, bl_error *error) {
    BL_TRY(renderer->writer->flush(renderer->writer->context, error));
    return write_pile(renderer->writer, &renderer->held, error);
}

static bl_status write_batch(void *context, void *argument, bl_error *error) {
    bl_static_renderer *renderer = context;
    batch *job = argument;
    BL_TRY(write_pile(renderer->writer, &job->ready, error));
    for (size_t i = 0; i < job->cited.list.count; i++)
        pile_add(&renderer->held, job->cited.list.items[i]);
    pile_clear(&job->cited);
    bl_arena_reset(&job->texts);
    renderer->done = BL_MIN(renderer->done + job->count, renderer->expected);
    job->count = 0;
    if (renderer->writer->progress)
        renderer->writer->progress(renderer->done, renderer->expected);
    return renderer->held.list.count >= HELD_MAX ? release_held(renderer, error) : BL_OK;
}

static void release_batch(void *argument) {
    batch *job = argument;
    bl_search_close(job->search);
    bl_snapshot_close(&job->snapshot);
    bl_arena_free(&job->texts);
    bl_arena_free(&job->scratch);
    pile_free(&job->ready);
    pile_free(&job->cited);
}

bl_static_renderer *bl_static_renderer_new(const bl_snapshot *snapshot,
                                           const bl_static_writer *writer, uint64_t expected) {
    static const bl_stages stages = {.job_size = sizeof(batch),
                                     .work = render_batch,
                                     .finish = write_batch,
                                     .release = release_batch};
    bl_static_renderer *renderer = bl_alloc(1, sizeof *renderer);
    *renderer = (bl_static_renderer){.snapshot = snapshot,
                                     .writer = writer,
                                     .pipeline = bl_pipeline_new(&stages, renderer),
                                     .expected = expected};
    return renderer;
}

void bl_static_renderer_free(bl_static_renderer *renderer) {
    if (!renderer)
        return;
    bl_pipeline_free(renderer->pipeline);
    pile_free(&renderer->held);
    free(renderer);
}

bl_status bl_static_renderer_add_folder(bl_static_renderer *renderer, const char *route,
                                        const char *key, bl_error *error) {
    batch *job = bl_pipeline_job(renderer->pipeline);
    job->orders[job->count++] =
        (order){.route = bl_arena_copy(&job->texts, bl_str(route)),
                .key = key ? bl_arena_copy(&job->texts, bl_str(key)) : NULL};
    return job->count == BATCH_SIZE ? bl_pipeline_submit(renderer->pipeline, error) : BL_OK;
}

bl_status bl_static_renderer_add(bl_static_renderer *renderer, const char *name, bl_error *error) {
    return bl_static_renderer_add_folder(renderer, name, NULL, error);
}

bl_status bl_static_renderer_flush(bl_static_renderer *renderer, bl_error *error) {
    const batch *job = bl_pipeline_job(renderer->pipeline);
    if (job->count)
        BL_TRY(bl_pipeline_submit(renderer->pipeline, error));
    BL_TRY(bl_pipeline_drain(renderer->pipeline, error));
    BL_TRY(release_held(renderer, error));
    return renderer->writer->flush(renderer->writer->context, error);
}
