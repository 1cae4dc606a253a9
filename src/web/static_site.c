#include "web/static_site.h"

#include "benchlog.h"
#include "render/result.h"
#include "standings/standings.h"
#include "web/files.h"
#include "web/static_changes.h"
#include "web/static_lookup.h"
#include "web/static_renderer.h"
#include "web/web.h"
#include "json/read.h"
#include "json/write.h"

#define FORMAT 1

/* What the state file says. */
typedef struct {
    uint64_t size;
    uint64_t ranked; /* the entries that the latest Standings covered, itself included */
    bl_hash build;   /* of all beside the entries that goes into every page */
    bl_hash note;    /* of the checkpoint with its signatures */
} site_state;

typedef struct {
    bl_snapshot *snapshot;
    const bl_static_writer *writer;
    bl_static_changes changes;
    bl_static_renderer *renderer;
    bl_arena arena;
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
        bl_json_as_digest(bl_json_get(json, "head"), &state->note)) {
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
    bl_json_put_digest(arena, json, "head", &state->note);
    bl_buf text = {0};
    bl_json_write_line(&text, json);
    return write_file(out, BL_STATIC_STATE_PATH, bl_arena_adopt(arena, &text), "application/json",
                      error);
}

static bl_status add_assets(site *out, bl_error *error) {
    /* GitHub Pages would otherwise pass the site through Jekyll. */
    BL_TRY(write_file(out, ".nojekyll", bl_str(""), "text/plain", error));
    for (const bl_web_file *asset = bl_web_assets; asset->name; asset++) {
        const char *name =
            bl_arena_printf(&out->arena, "assets/%s/%s", bl_web_assets_version, asset->name);
        if (strcmp(asset->name, BL_WEB_VERIFIER_NAME) != 0)
            BL_TRY(bl_static_renderer_add(out->renderer, name, error));
    }
    return BL_OK;
}

static bl_status add_folders(site *out, const char *route, const bl_map *digests, bl_error *error) {
    for (size_t i = 0; i < digests->count; i++)
        BL_TRY(bl_static_renderer_add_folder(out->renderer, route,
                                             bl_digest_text(&digests->items[i].key).text, error));
    return BL_OK;
}

/* What others link to comes first. */
static bl_status add_changes(site *out, bl_error *error) {
    const bl_static_changes *changes = &out->changes;
    for (size_t i = 0; i < changes->badges.count; i++) {
        bl_hash_text digest = bl_digest_text(&changes->badges.items[i].key);
        bl_arena_reset(&out->arena);
        BL_TRY(bl_static_renderer_add(
            out->renderer, bl_arena_printf(&out->arena, "badges/%s.svg", digest.text), error));
    }
    BL_TRY(add_folders(out, "records", &changes->records, error));
    BL_TRY(bl_static_renderer_flush(out->renderer, error));
    BL_TRY(add_folders(out, "groups", &changes->groups, error));
    BL_TRY(add_folders(out, "history", &changes->groups, error));
    for (size_t i = 0; i < changes->named.count; i++)
        BL_TRY(bl_static_renderer_add_folder(out->renderer, changes->named.items[i].route,
                                             changes->named.items[i].name, error));
    return BL_OK;
}

static bl_status find_changes(site *out, uint64_t from, bl_error *error) {
    bl_search *search = NULL;
    BL_TRY(bl_search_open(out->snapshot, &search, error));
    bl_status status = bl_static_changes_find(search, from, &out->changes, error);
    bl_search_close(search);
    return status;
}

static bl_status write_site(site *out, const site_state *before, const site_state *after,
                            bl_error *error) {
    static const char *const tops[] = {"leaders/index.html", "browse/index.html", "feed.atom"};
    const bl_static_changes *changes = &out->changes;
    bool rebuilt = !bl_hash_equal(&before->build, &after->build);
    /* Runs that a new Standings entry is the first to cover can now be cited with a rank. */
    uint64_t from = rebuilt                          ? 0
                    : after->ranked > before->ranked ? BL_MIN(before->ranked, before->size)
                                                     : before->size;
    BL_TRY(find_changes(out, from, error));
    out->renderer = bl_static_renderer_new(out->snapshot, out->writer,
                                           changes->badges.count + changes->records.count +
                                               2 * changes->groups.count + changes->named.count);
    if (rebuilt)
        BL_TRY(add_assets(out, error));
    if (rebuilt || from < after->size) {
        BL_TRY(add_changes(out, error));
        BL_TRY(
            bl_static_lookup_write(out->snapshot, rebuilt ? 0 : before->size, out->writer, error));
        for (size_t i = 0; i < BL_COUNT(tops); i++)
            BL_TRY(bl_static_renderer_add(out->renderer, tops[i], error));
    }
    BL_TRY(bl_static_renderer_add(out->renderer, "index.html", error));
    /* A kill before the state is written leaves whole pages of two sizes, and the next run redoes
     * the same changes. */
    BL_TRY(bl_static_renderer_flush(out->renderer, error));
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
                        .note = bl_sha256(snapshot->head.checkpoint.note)};
    bool same =
        bl_hash_equal(&before.build, &after.build) && bl_hash_equal(&before.note, &after.note);
    return same || before.size > after.size ? BL_OK : write_site(out, &before, &after, error);
}

bl_status bl_static_site_write(bl_snapshot *snapshot, bl_slice state,
                               const bl_static_writer *writer, bl_error *error) {
    site out = {.snapshot = snapshot, .writer = writer};
    bl_status status = update(&out, state, error);
    bl_static_renderer_free(out.renderer);
    bl_static_changes_free(&out.changes);
    bl_arena_free(&out.arena);
    return status;
}
