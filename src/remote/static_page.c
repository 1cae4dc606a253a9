#include "remote/static_page.h"

#include "remote/api.h"

/* Asks for the citation beside the page, since a host may answer any path with a page. */
static bool lacks_file(bl_site *site, const char *digest) {
    bl_transfer file = {0};
    bl_error error;
    bl_buf_add_str(&file.path, "records/");
    if (bl_site_kind_of(site) == BL_SITE_BUCKET)
        bl_buf_add_escaped(&file.path, bl_str(digest), "");
    else
        bl_buf_add_str(&file.path, digest);
    bl_buf_add_str(&file.path, "/citation.json");
    bl_site_start_read(site, &file, BL_NOTE_MAX);
    bool lacks = bl_site_finish(site, &file, &error) != BL_OK && bl_site_may_lack(&error);
    bl_transfer_free(&file);
    return lacks;
}

static bool lacks_api(bl_site *site, const char *digest) {
    bl_arena arena = {0};
    const cJSON *reply = NULL;
    bl_error error;
    bool lacks = bl_api_record(site, &arena, digest, "proof", &reply, &error) == BL_OK && !reply;
    bl_arena_free(&arena);
    return lacks;
}

bool bl_site_lacks_page(const char *location, const bl_hash *digest) {
    bl_hash_text name = bl_digest_text(digest);
    bl_site *site = NULL;
    bl_error error;
    bool lacks = bl_site_open(location, &site, &error) == BL_OK && lacks_file(site, name.text) &&
                 lacks_api(site, name.text);
    bl_site_close(site);
    return lacks;
}
