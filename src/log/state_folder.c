#include "log/state_folder.h"

#include "base/file.h"

bool bl_is_inside_log(const char *log_folder, const char *folder) {
    char *log = realpath(log_folder, NULL), *other = realpath(folder, NULL);
    bl_slice rest = bl_str(other ? other : "");
    bool inside = log && bl_take_literal(&rest, log) && (rest.size == 0 || rest.data[0] == '/');
    free(log);
    free(other);
    return inside;
}

static bl_status check_left(const char *old_stem, const char *stem, bl_error *error) {
    bl_arena arena = {0};
    const char *old = bl_signer_state_path(&arena, old_stem);
    bl_status status = BL_OK;
    if (strcmp(old_stem, stem) != 0 && bl_file_exists(old))
        status = bl_fail(error, BL_NO, BL_E_TWO_STATES,
                         "%s exists, and a key with two states could sign two histories; stop "
                         "every writer, and leave just the newest state, as %s.state, with the "
                         ".tokens and .objections files beside it",
                         old, stem);
    bl_arena_free(&arena);
    return status;
}

bl_status bl_state_folder_check(const bl_settings *settings, const char *key_path,
                                bl_error *error) {
    bl_arena arena = {0};
    bl_status status = check_left(key_path, bl_state_stem(&arena, settings, key_path), error);
    bl_arena_free(&arena);
    return status;
}

/* The path is stored whole, since later commands may run in another folder. */
static bl_status make(bl_arena *arena, const char *log_folder, const char **folder,
                      bl_error *error) {
    BL_TRY(bl_folder_make(*folder, error));
    if (bl_is_inside_log(log_folder, *folder))
        return bl_fail(error, BL_USAGE, BL_E_USAGE,
                       "%s: the signer's state must be outside the log's folder, or restoring the "
                       "log would restore it too",
                       *folder);
    char *whole = realpath(*folder, NULL);
    if (!whole)
        return bl_fail_errno(error, "cannot find %s", *folder);
    *folder = bl_arena_copy(arena, bl_str(whole));
    free(whole);
    return BL_OK;
}

bl_status bl_state_folder_set(bl_arena *arena, const char *log_folder, const char *key_path,
                              const char *folder, bl_settings *settings, bl_error *error) {
    if (folder)
        BL_TRY(make(arena, log_folder, &folder, error));
    key_path = bl_key_path(arena, log_folder, key_path);
    const char *old_stem = bl_state_stem(arena, settings, key_path);
    settings->state = folder;
    return check_left(old_stem, bl_state_stem(arena, settings, key_path), error);
}
