/* The table of routes, the embedded files, and the page for a failure. */
#include "web/web.h"

#include "web/address.h"
#include "web/failure.h"
#include "web/files.h"
#include "web/group.h"
#include "web/home.h"
#include "web/record.h"
#include "web/search.h"

static const struct {
    const char *path;
    bool takes_ref;
    const char *template;
    bl_status (*build)(bl_page_context *context, bl_error *error);
} routes[] = {
    {"/", false, "home.html", bl_home_page},
    {"/search", false, "search.html", bl_search_page},
    {"/leaders", false, "search.html", bl_search_page},
    {"/records/", true, "record.html", bl_record_page},
    {"/groups/", true, "group.html", bl_ranking_page},
    {"/compare/", true, "compare.html", bl_compare_page},
};

static const struct {
    const char *extension, *type;
} media_types[] = {{".css", "text/css; charset=utf-8"},
                   {".js", "text/javascript; charset=utf-8"},
                   {".svg", "image/svg+xml"},
                   {".html", "text/html; charset=utf-8"}};

static const bl_web_file *verifier_file(void) {
    return bl_web_file_find(bl_web_assets, bl_str(BL_WEB_VERIFIER_NAME));
}

bl_slice bl_web_verifier(void) {
    return verifier_file()->bytes;
}

static bl_page file_page(const bl_web_file *file, const char *cache_control) {
    /* The verifier carries the rest of its policy itself, where a saved copy keeps it. */
    bl_page page = {.status = 200,
                    .cache_control = cache_control,
                    .policy = "frame-ancestors 'none'",
                    .body = file->bytes};
    for (size_t i = 0; i < BL_COUNT(media_types); i++)
        if (bl_slice_contains(bl_str(file->name), media_types[i].extension))
            page.content_type = media_types[i].type;
    return page;
}

/* The file at "/assets/<version>/<name>", or NULL. */
static const bl_web_file *asset_at(bl_slice path) {
    return bl_take_literal(&path, "/assets/") && bl_take_literal(&path, bl_web_assets_version) &&
                   bl_take_literal(&path, "/")
               ? bl_web_file_find(bl_web_assets, path)
               : NULL;
}

bl_page bl_web_get(bl_snapshot *snapshot, bl_arena *arena, const bl_page_request *request) {
    bl_slice path = bl_path_tidy(arena, bl_str(request->path));
    const bl_web_file *asset = asset_at(path);
    if (asset)
        return file_page(asset, "public, max-age=31536000, immutable");
    if (bl_slice_is(path, "/verify") || bl_slice_is(path, "/" BL_WEB_VERIFIER_NAME))
        return file_page(verifier_file(), "no-cache");

    bl_page_context context = bl_page_context_start(snapshot, arena, request);
    bl_error error;
    bl_error_set(&error, BL_NO, BL_E_NOT_FOUND, "there is no page at this address");
    for (size_t i = 0; i < BL_COUNT(routes); i++) {
        bl_slice rest = path;
        if (!bl_take_literal(&rest, routes[i].path) || (rest.size > 0) != routes[i].takes_ref)
            continue;
        context.ref = bl_arena_copy(arena, rest);
        if (routes[i].build(&context, &error) != BL_OK)
            break;
        return context.redirect ? bl_page_redirect(arena, request, context.redirect)
                                : bl_page_render(&context, routes[i].template, 200);
    }
    return bl_failure_page(&context, &error);
}
