#include "mirror/cache.h"

#include "base/file.h"

#include <ftw.h>
#include <stdio.h>

static bl_status open_in(bl_remote *remote, const char *folder, bl_sync *sync, bl_log **log,
                         bl_error *error) {
    BL_TRY(bl_mirror_open(remote, folder, log, error));
    bl_status status = bl_mirror_sync(remote, *log, sync, error);
    if (status != BL_OK) {
        bl_log_close(*log);
        *log = NULL;
    }
    return status;
}

bl_status bl_cache_open(bl_remote *remote, bl_sync *sync, bl_log **log, bl_error *error) {
    const char *folder = bl_arena_printf(&remote->arena, "%s/log", remote->folder);
    return open_in(remote, folder, sync, log, error);
}

static int remove_one(const char *path, const struct stat *about, int type, struct FTW *walk) {
    (void)about, (void)type, (void)walk;
    return remove(path);
}

static bool remove_folder(const char *folder) {
    return !bl_file_exists(folder) || nftw(folder, remove_one, 1, FTW_DEPTH | FTW_PHYS) == 0;
}

/* One name, under a lock, so that what a kill leaves is cleared by the next use. */
bl_status bl_cache_open_fresh(bl_remote *remote, bl_sync *sync, bl_log **log, bl_error *error) {
    const char *folder = bl_arena_printf(&remote->arena, "%s/fresh", remote->folder);
    int lock = -1;
    *log = NULL;
    BL_TRY(bl_folder_make(remote->folder, error));
    BL_TRY(bl_file_lock(bl_arena_printf(&remote->arena, "%s.lock", folder), &lock, error));
    bl_status status = remove_folder(folder) ? open_in(remote, folder, sync, log, error)
                                             : bl_fail_errno(error, "cannot remove %s", folder);
    (void)remove_folder(folder);
    bl_file_close(&lock);
    return status;
}
