#include "log/log.h"

#include "base/file.h"

struct bl_log {
    char *folder;
    bl_store *store;
};

bl_status bl_log_open(const char *folder, bool writable, bl_log **log, bl_error *error) {
    bl_store *store = NULL;
    *log = NULL;
    BL_TRY(bl_store_open(folder, writable ? BL_STORE_WRITE : BL_STORE_READ, &store, error));
    *log = bl_alloc(1, sizeof **log);
    **log = (bl_log){bl_strdup(folder), store};
    return BL_OK;
}

void bl_log_close(bl_log *log) {
    if (!log)
        return;
    bl_store_close(log->store);
    free(log->folder);
    free(log);
}

const char *bl_log_folder(const bl_log *log) {
    return log->folder;
}

bl_store *bl_log_store(bl_log *log) {
    return log->store;
}

const char *bl_key_path(bl_arena *arena, const char *folder, const char *key_path) {
    if (key_path)
        return key_path;
    bl_slice name = bl_str(folder);
    while (name.size > 1 && name.data[name.size - 1] == '/')
        name.size--;
    /* "." and ".." have no name of their own to put the key beside. */
    char *real = name.size > 0 && name.data[name.size - 1] == '.' ? realpath(folder, NULL) : NULL;
    const char *path =
        bl_arena_printf(arena, "%.*s.key", BL_SLICE_ARGS(real ? bl_str(real) : name));
    free(real);
    return path;
}

bl_status bl_log_lock(bl_log *log, int *lock, bl_error *error) {
    return bl_file_lock(log->folder, lock, error);
}

bl_status bl_log_settings(bl_log *log, bl_arena *arena, bl_settings *settings, bl_error *error) {
    bl_txn *txn = NULL;
    BL_TRY(bl_txn_open(log->store, false, &txn, error));
    bl_status status = bl_settings_get(txn, arena, settings, error);
    bl_txn_close(txn);
    return status;
}

bl_status bl_log_maintain(bl_log *log, bl_upkeep *apply, void *context, bl_error *error) {
    int lock = -1;
    bl_txn *txn = NULL;
    bl_status status = bl_log_lock(log, &lock, error);
    if (status == BL_OK)
        status = bl_txn_open(log->store, true, &txn, error);
    if (status == BL_OK)
        status = apply(context, txn, error);
    if (status == BL_OK)
        status = bl_txn_commit(txn, error);
    bl_txn_close(txn);
    bl_file_close(&lock);
    return status;
}
