#include "web/static_site.h"

#include "benchlog.h"
#include "render/format.h"
#include "standings/standings.h"
#include "web/files.h"
#include "web/link.h"
#include "web/static_changes.h"
#include "web/static_lookup.h"
#include "json/read.h"
#include "json/write.h"

#include <inttypes.h>

#define FORMAT 1
#define HELD_MAX 512 /* pages that wait for their citations to be in place */

/* What the state file says. */
typedef struct {
    uint64_t size;
    uint64_t ranked; /* the entries that the latest Standings covered, itself included */
    bl_hash build;   /* of all beside the entries that goes into every page */
    bl_hash head;    /* of the checkpoint with its signatures */
} site_state;

typedef struct {
    bl_snapshot *snapshot;
    const bl_static_writer *writer;
    bl_search *search;
    bl_static_changes changes;
    bl_arena arena;      /* of one page */
    bl_arena held_arena; /* holds the bytes of `held` */
    BL_VECTOR(bl_static_file) held;
    uint64_t done, total;
} site;

static bl_hash build_of(const bl_settings *settings) {
    bl_buf text = {0};
    bl_buf_printf(&text, "%s\n%s\n%s\n%s\n", BL_VERSION, bl_web_assets_version, settings->keys,
                  settings->permalink_base ? settings->permalink_base : "");
    for (const bl_web_file *file = bl_web_templates; file->name; file++)
        bl_buf_add(&text, file->bytes);
    bl_hash hash = bl_sha256(bl_buf_slice(&text));
    bl_buf_free(&text);
    return hash;
}

/* A file that cannot be read says that the site shows nothing, so all of it is written again. */
static bl_status read_state(bl_arena *arena, bl_slice bytes, site_state *state, bl_error *error) {
    cJSON *json = NULL;
    *state = (site_state){0};
    if (bytes.size == 0 ||
        bl_json_read(arena, bytes, (bl_place){.name = BL_STATIC_STATE_PATH, .line = 1}, &json,
                     error) != BL_OK)
        return BL_OK;
    if (bl_optional_count_at(json, "format") > FORMAT)
        return bl_fail(error, BL_TROUBLE, BL_E_NEWER_FORMAT,
                       "a later version of benchlog wrote the pages there; upgrade, or "
                       "remove " BL_STATIC_STATE_PATH " to write them all again");
    if (bl_json_as_digest(bl_json_get(json, "build"), &state->build) &&
        bl_json_as_digest(bl_json_get(json, "head"), &state->head)) {
        state->size = bl_optional_count_at(json, "size");
        state->ranked = bl_optional_count_at(json, "ranked");
    }
    return BL_OK;
}

static bl_status write_file(site *out, const char *path, bl_slice bytes, const char *type,
                            bl_error *error) {
    bl_static_file file = {
        .path = path, .bytes = bytes, .content_type = type, .cache_control = "no-cache"};
    return out->writer->write(out->writer->context, &file, error);
}

static bl_status write_state(site *out, const site_state *state, bl_error *error) {
    bl_arena *arena = &out->arena;
    cJSON *json = bl_json_new(arena, cJSON_Object);
    bl_json_put_uint(arena, json, "format", FORMAT);
    bl_json_put_uint(arena, json, "size", state->size);
    bl_json_put_uint(arena, json, "ranked", state->ranked);
    bl_json_put_digest(arena, json, "build", &state->build);
    bl_json_put_digest(arena, json, "head", &state->head);
    bl_buf text = {0};
    bl_json_write_line(&text, json);
    return write_file(out, BL_STATIC_STATE_PATH, bl_arena_adopt(arena, &text), "application/json",
                      error);
}

/* Puts all that was written in place, then starts to write the pages that waited for that. */
static bl_status release_held(site *out, bl_error *error) {
    BL_TRY(out->writer->flush(out->writer->context, error));
    for (size_t i = 0; i < out->held.count; i++)
        BL_TRY(out->writer->write(out->writer->context, &out->held.items[i], error));
    out->held.count = 0;
    bl_arena_reset(&out->held_arena);
    return BL_OK;
}

/* Renders the route `path` as the file `name`. A page with a citation waits until that is there. */
static bl_status write_route(site *out, const char *path, const cJSON *fields, const char *name,
                             bl_page *page, bl_error *error) {
    bl_arena *arena = &out->arena;
    bl_page_request request = {.path = path,
                               .address = bl_arena_printf(arena, "/%s", name),
                               .fields = fields,
                               .static_site = true,
                               .search = out->search};
    if (bl_web_render(out->snapshot, arena, &request, page, error) != BL_OK)
        return bl_error_prefix(error, "the page %s", name);
    bl_static_file file = {.path = name,
                           .bytes = page->body,
                           .content_type = page->content_type,
                           .cache_control = page->cache_control};
    if (page->citation.size == 0)
        return out->writer->write(out->writer->context, &file, error);
    file.path = bl_arena_copy(&out->held_arena, bl_str(name));
    file.bytes.data = bl_arena_copy(&out->held_arena, page->body);
    *BL_PUSH(&out->held) = file;
    return BL_OK;
}

static void start_page(site *out) {
    bl_arena_reset(&out->arena);
    if (out->writer->progress)
        out->writer->progress(out->done++, out->total);
}

/* The folder of a record, a group or a history, with every page of its list. */
static bl_status write_folder(site *out, const char *route, const bl_hash *digest,
                              bl_error *error) {
    bl_arena *arena = &out->arena;
    bl_page page = {0};
    start_page(out);
    do {
        uint64_t offset = page.next;
        bl_arena_reset(arena);
        const char *folder = bl_static_folder(arena, route, bl_digest_text(digest).text);
        cJSON *fields = bl_json_new(arena, cJSON_Object);
        bl_json_put_text(arena, fields, "offset", bl_arena_printf(arena, "%" PRIu64, offset));
        BL_TRY(write_route(out, bl_joined(arena, "/", "", folder), fields,
                           bl_joined(arena, folder, "/", bl_static_page_name(arena, offset)), &page,
                           error));
        if (page.citation.size && offset == 0)
            BL_TRY(write_file(out, bl_joined(arena, folder, "/", "citation.json"), page.citation,
                              "application/json", error));
        if (out->held.count >= HELD_MAX)
            BL_TRY(release_held(out, error));
    } while (page.next);
    return BL_OK;
}

/* A route that is a file of the same name. */
static bl_status write_same(site *out, const char *name, bl_error *error) {
    bl_page page;
    return write_route(out, bl_joined(&out->arena, "/", "", name), NULL, name, &page, error);
}

static bl_status write_named(site *out, const bl_named_page *named, bl_error *error) {
    bl_arena *arena = &out->arena;
    bool project = strcmp(named->route, "projects") == 0;
    bl_page page;
    start_page(out);
    const char *folder = bl_static_folder(arena, named->route, named->name);
    cJSON *fields = bl_json_new(arena, cJSON_Object);
    bl_json_put_text(arena, fields, project ? "project" : "hardware",
                     bl_exact_filter(arena, named->name));
    BL_TRY(write_route(out, "/leaders", fields, bl_joined(arena, folder, "/", "index.html"), &page,
                       error));
    return project ? write_route(out, "/feed.atom", fields,
                                 bl_joined(arena, folder, "/", "feed.atom"), &page, error)
                   : BL_OK;
}

static bl_status write_assets(site *out, bl_error *error) {
    /* GitHub Pages would otherwise pass the site through Jekyll. */
    BL_TRY(write_file(out, ".nojekyll", bl_str(""), "text/plain", error));
    for (const bl_web_file *asset = bl_web_assets; asset->name; asset++)
        if (strcmp(asset->name, BL_WEB_VERIFIER_NAME) != 0)
            BL_TRY(write_same(
                out,
                bl_arena_printf(&out->arena, "assets/%s/%s", bl_web_assets_version, asset->name),
                error));
    return BL_OK;
}

/* What others link to comes first. */
static bl_status write_changes(site *out, bl_error *error) {
    const bl_static_changes *changes = &out->changes;
    out->total = changes->badges.count + changes->records.count + 2 * changes->groups.count +
                 changes->named.count;
    for (size_t i = 0; i < changes->badges.count; i++) {
        start_page(out);
        BL_TRY(write_same(out,
                          bl_arena_printf(&out->arena, "badges/%s.svg",
                                          bl_digest_text(&changes->badges.items[i].key).text),
                          error));
    }
    for (size_t i = 0; i < changes->records.count; i++)
        BL_TRY(write_folder(out, "records", &changes->records.items[i].key, error));
    BL_TRY(release_held(out, error));
    for (size_t i = 0; i < changes->groups.count; i++) {
        BL_TRY(write_folder(out, "groups", &changes->groups.items[i].key, error));
        BL_TRY(write_folder(out, "history", &changes->groups.items[i].key, error));
    }
    for (size_t i = 0; i < changes->named.count; i++)
        BL_TRY(write_named(out, &changes->named.items[i], error));
    return BL_OK;
}

static bl_status write_site(site *out, const site_state *before, const site_state *after,
                            bl_error *error) {
    static const char *const tops[] = {"leaders/index.html", "browse/index.html", "feed.atom"};
    bool rebuilt = !bl_hash_equal(&before->build, &after->build);
    /* Runs that a new Standings entry is the first to cover can now be cited with a rank. */
    uint64_t from = rebuilt                          ? 0
                    : after->ranked > before->ranked ? BL_MIN(before->ranked, before->size)
                                                     : before->size;
    BL_TRY(bl_search_open(out->snapshot, &out->search, error));
    if (rebuilt)
        BL_TRY(write_assets(out, error));
    if (rebuilt || from < after->size) {
        BL_TRY(bl_static_changes_find(out->search, from, &out->changes, error));
        BL_TRY(write_changes(out, error));
        BL_TRY(
            bl_static_lookup_write(out->snapshot, rebuilt ? 0 : before->size, out->writer, error));
        for (size_t i = 0; i < BL_COUNT(tops); i++)
            BL_TRY(write_same(out, tops[i], error));
    }
    BL_TRY(write_same(out, "index.html", error));
    /* A kill before the state is written leaves whole pages of two sizes, and the next run redoes
     * the same changes. */
    BL_TRY(release_held(out, error));
    BL_TRY(write_state(out, after, error));
    return out->writer->flush(out->writer->context, error);
}

static bl_status update(site *out, bl_slice state, bl_error *error) {
    bl_snapshot *snapshot = out->snapshot;
    site_state before;
    const bl_logged *standings = NULL;
    BL_TRY(read_state(&out->arena, state, &before, error));
    BL_TRY(bl_standings_latest(snapshot, &out->arena, &standings, error));
    site_state after = {.size = snapshot->size,
                        .ranked = standings ? standings->index + 1 : 0,
                        .build = build_of(&snapshot->settings),
                        .head = bl_sha256(snapshot->head.checkpoint.note)};
    bool same =
        bl_hash_equal(&before.build, &after.build) && bl_hash_equal(&before.head, &after.head);
    return same || before.size > after.size ? BL_OK : write_site(out, &before, &after, error);
}

bl_status bl_static_site_write(bl_snapshot *snapshot, bl_slice state,
                               const bl_static_writer *writer, bl_error *error) {
    site out = {.snapshot = snapshot, .writer = writer};
    bl_status status = update(&out, state, error);
    bl_search_close(out.search);
    bl_static_changes_free(&out.changes);
    free(out.held.items);
    bl_arena_free(&out.held_arena);
    bl_arena_free(&out.arena);
    return status;
}
