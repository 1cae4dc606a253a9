#include "cli/folder.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/stat.h>

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bl_status add_path(bl_arena *arena, const char *path, cli_paths *paths, bl_error *error) {
    struct stat about;
    if (lstat(path, &about) != 0)
        return bl_fail_errno(error, "cannot read %s", path);
    if (S_ISDIR(about.st_mode))
        return cli_folder_list(arena, path, paths, error);
    if (stat(path, &about) == 0 && S_ISREG(about.st_mode))
        *BL_PUSH(paths) = path;
    return BL_OK;
}

bl_status cli_folder_list(bl_arena *arena, const char *folder, cli_paths *paths, bl_error *error) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, by_name);
    if (count < 0)
        return bl_fail_errno(error, "cannot read the folder %s", folder);
    bl_slice parent = bl_without_slashes(bl_str(folder));
    bl_status status = BL_OK;
    for (int i = 0; i < count; i++) {
        if (status == BL_OK)
            status = add_path(
                arena, bl_arena_printf(arena, "%.*s/%s", BL_SLICE_ARGS(parent), entries[i]->d_name),
                paths, error);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

static bl_status hash_file(const char *path, bl_hash *hash, bl_error *error) {
    uint8_t block[1 << 16];
    crypto_hash_sha256_state state;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return bl_fail_errno(error, "cannot read %s", path);
    crypto_hash_sha256_init(&state);
    while (!feof(file) && !ferror(file))
        crypto_hash_sha256_update(&state, block, fread(block, 1, sizeof block, file));
    crypto_hash_sha256_final(&state, hash->bytes);
    bl_status status = ferror(file) ? bl_fail_errno(error, "cannot read %s", path) : BL_OK;
    (void)fclose(file);
    return status;
}

bl_status cli_folder_hash(bl_arena *arena, const char *folder, bl_files *files, bl_error *error) {
    cli_paths paths = {0};
    bl_status status = cli_folder_list(arena, folder, &paths, error);
    const char **kept = (const char **)bl_arena_alloc(arena, paths.count, sizeof *kept);
    *files = (bl_files){.paths = kept};
    for (size_t i = 0; i < paths.count && status == BL_OK; i++) {
        bl_hash hash = {0};
        kept[i] = paths.items[i];
        status = hash_file(kept[i], &hash, error);
        bl_map_put(&files->positions, &hash, i);
    }
    free((void *)paths.items);
    return status;
}
