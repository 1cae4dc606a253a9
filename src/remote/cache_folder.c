#include "remote/cache_folder.h"

#include "base/file.h"

#include <sys/stat.h>
#include <unistd.h>

#define NAME_BYTES 60 /* of the origin, in a cache folder's name */
#define ID_BYTES 8

static const char *folder_of_key(bl_arena *arena, const char *cache, const bl_vkey *key) {
    bl_buf text = {0}, path = {0};
    bl_vkey_format(&text, key);
    bl_hash id = bl_sha256(bl_buf_slice(&text));
    bl_buf_printf(&path, "%s/", cache);
    bl_buf_add_escaped(&path, bl_slice_part(bl_str(key->name), 0, NAME_BYTES), "");
    bl_buf_add_byte(&path, '+');
    bl_buf_add_hex(&path, bl_slice_part(bl_hash_slice(&id), 0, ID_BYTES));
    bl_buf_free(&text);
    return bl_arena_adopt(arena, &path).data;
}

/* A folder that any trusted key has already comes first, so that memory outlasts a rotation. */
static const char *folder_of_log(bl_remote *remote, const char *cache) {
    for (size_t i = 0; i < remote->trust->log_count; i++) {
        const bl_vkey *key = &remote->trust->logs[i].key;
        const char *folder = folder_of_key(&remote->arena, cache, key);
        if (strcmp(key->name, remote->origin) == 0 && bl_folder_exists(folder))
            return folder;
    }
    return folder_of_key(&remote->arena, cache, remote->assurance.key);
}

const char *bl_cache_folder_at_home(bl_remote *remote) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && cache[0] == '/')
        return folder_of_log(remote, bl_arena_printf(&remote->arena, "%s/benchlog", cache));
    if (home && home[0])
        return folder_of_log(remote, bl_arena_printf(&remote->arena, "%s/.cache/benchlog", home));
    return NULL;
}

/* Anyone can guess the name, and could have put a database or a head there. */
static bool make_private(const char *folder) {
    struct stat about;
    (void)mkdir(folder, S_IRWXU);
    return lstat(folder, &about) == 0 && S_ISDIR(about.st_mode) && about.st_uid == geteuid() &&
           (about.st_mode & (S_IRWXG | S_IRWXO)) == 0 && access(folder, W_OK) == 0;
}

bl_status bl_cache_folder_temporary(bl_remote *remote, const char **folder, bl_error *error) {
    const char *places[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
    for (size_t i = 0; i < BL_COUNT(places); i++) {
        if (!places[i] || !places[i][0])
            continue;
        const char *cache =
            bl_arena_printf(&remote->arena, "%s/benchlog-%ju", places[i], (uintmax_t)geteuid());
        if (!make_private(cache))
            continue;
        *folder = folder_of_log(remote, cache);
        if (bl_folder_make(*folder, error) == BL_OK)
            return BL_OK;
    }
    return bl_fail(error, BL_TROUBLE, BL_E_NO_CACHE,
                   "no folder can be written for a copy of the log; set XDG_CACHE_HOME or TMPDIR");
}
