#include "transport/export_pointer.h"

#include "base/file.h"
#include "base/text.h"
#include "transport/url.h"
#include "json/read.h"

#include <ctype.h>

static bool read_hash(bl_arena *arena, const char *hex, bl_hash *hash) {
    char *digest = bl_arena_printf(arena, "sha256:%s", hex ? hex : "");
    for (char *at = digest; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return bl_digest_parse(bl_str(digest), hash);
}

static const char *path_beside(bl_arena *arena, const char *location, const char *file) {
    if (!file || strchr(file, '/') || bl_is_url(location) || strcmp(location, "-") == 0)
        return NULL;
    const char *slash = strrchr(location, '/');
    if (!slash)
        return bl_arena_printf(arena, "./%s", file);
    return bl_arena_printf(arena, "%.*s/%s", (int)(slash - location), location, file);
}

bool bl_export_pointer_parse(bl_arena *arena, const char *location, bl_slice text,
                             bl_export_pointer *pointer) {
    cJSON *json = NULL;
    bl_error ignored;
    if (!bl_slice_contains(text, "\"sizeBytes\"") ||
        bl_json_read(arena, bl_text_skip_bom(text), (bl_place){.name = "", .line = 1}, &json,
                     &ignored) != BL_OK ||
        !bl_json_as_uint(bl_json_get(json, "sizeBytes"), &pointer->size) ||
        !read_hash(arena, bl_json_text(json, "sha256"), &pointer->hash))
        return false;
    const char *url = bl_json_text(json, "url");
    const char *beside = path_beside(arena, location, bl_json_text(json, "file"));
    bool remote = url && bl_is_url(url) && !(beside && bl_file_exists(beside));
    pointer->location = remote ? url : beside;
    return pointer->location != NULL;
}

bl_status bl_export_pointer_check(const bl_export_pointer *pointer, bl_slice export,
                                  bl_error *error) {
    bl_hash hash = bl_sha256(export);
    bl_url_text name = bl_url_shown(pointer->location);
    if (export.size != pointer->size)
        return bl_fail(error, BL_NO, BL_E_POINTER,
                       "it gives the size of %s as %s bytes, but that file is %s; one of them was "
                       "altered or cut off",
                       name.text, bl_grouped(pointer->size).text,
                       export.size > pointer->size ? "longer" : "shorter");
    if (!bl_hash_equal(&hash, &pointer->hash))
        return bl_fail(error, BL_NO, BL_E_POINTER,
                       "it gives the hash of %s as %s, but that file has %s; one of them was "
                       "altered",
                       name.text, bl_digest_text(&pointer->hash).text, bl_digest_text(&hash).text);
    return BL_OK;
}
