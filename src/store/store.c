#include "base/file.h"
#include "store/txn.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DATA_FILE "data.mdb"
#define MAX_READERS 1024

/* Address space, not memory or disk: room for a billion more entries, so that the map never has
 * to move under a reader. */
#define MOST_HEADROOM ((size_t)1 << 38)
#define LEAST_HEADROOM ((size_t)1 << 26)

struct bl_store {
    MDB_env *env;
    MDB_dbi table;
    char *folder;
    bool unregistered; /* LMDB's lock file is not ours to write */
};

static int open_env(bl_store *store, unsigned flags, size_t map_size) {
    mdb_env_close(store->env);
    store->env = NULL;
    int result = mdb_env_create(&store->env);
    if (result == 0)
        result = mdb_env_set_mapsize(store->env, map_size);
    if (result == 0)
        result = mdb_env_set_maxreaders(store->env, MAX_READERS);
    if (result == 0)
        result = mdb_env_open(store->env, store->folder, flags | MDB_NOTLS, 0666);
    return result;
}

/* Takes the widest map that the process is allowed. */
static int open_widest(bl_store *store, unsigned flags, size_t file_size) {
    int result = ENOMEM;
    for (size_t headroom = MOST_HEADROOM;
         headroom >= LEAST_HEADROOM && (result == ENOMEM || result == EINVAL); headroom /= 4)
        result = open_env(store, flags, file_size + headroom);
    return result;
}

/* A process that was killed while reading would pin its snapshot and its slot for ever. */
static int begin(bl_store *store, bool write, MDB_txn **txn) {
    int result = write ? MDB_READERS_FULL : mdb_txn_begin(store->env, NULL, MDB_RDONLY, txn);
    if (result != MDB_READERS_FULL)
        return result;
    result = mdb_reader_check(store->env, NULL);
    return result ? result : mdb_txn_begin(store->env, NULL, write ? 0 : MDB_RDONLY, txn);
}

static bl_status open_database(bl_store *store, bl_store_mode mode, size_t file_size,
                               bl_error *error) {
    int result = open_widest(store, mode == BL_STORE_READ ? MDB_RDONLY : 0, file_size);
    store->unregistered = mode == BL_STORE_READ && (result == EACCES || result == EPERM);
    if (store->unregistered)
        result = open_widest(store, MDB_RDONLY | MDB_NOLOCK, file_size);
    if (mode != BL_STORE_READ && (result == EACCES || result == EPERM || result == EROFS))
        return bl_fail(error, BL_TROUBLE, "read-only",
                       "%s: cannot write to the log: %s; reading commands still work",
                       store->folder, mdb_strerror(result));
    MDB_txn *txn = NULL;
    if (result == 0)
        result = begin(store, false, &txn);
    if (result == 0)
        result = mdb_dbi_open(txn, NULL, 0, &store->table);
    mdb_txn_abort(txn);
    /* LMDB does not sync its first pages, and a file with only later ones would never open. */
    if (result == 0 && mode == BL_STORE_CREATE)
        result = mdb_env_sync(store->env, 1);
    BL_TRY(bl_lmdb(result, store->folder, error));
    return mode == BL_STORE_CREATE ? bl_folder_sync(store->folder, error) : BL_OK;
}

static char *data_path(const char *folder) {
    bl_buf path = {0};
    bl_buf_printf(&path, "%s/" DATA_FILE, folder);
    return path.data;
}

bl_status bl_store_open(const char *folder, bl_store_mode mode, bl_store **store, bl_error *error) {
    *store = NULL;
    struct stat file = {0};
    char *path = data_path(folder);
    int trouble = stat(path, &file) == 0 ? 0 : errno;
    /* Two pages hold no commit. They are an interrupted creation, perhaps a torn one. */
    if (mode == BL_STORE_CREATE && !trouble && file.st_size <= 2 * sysconf(_SC_PAGESIZE))
        trouble = unlink(path) == 0 ? 0 : errno;
    free(path);
    if (trouble && trouble != ENOENT && trouble != ENOTDIR)
        return bl_lmdb(trouble, folder, error);
    if (file.st_size == 0 && mode != BL_STORE_CREATE)
        return bl_fail(error, BL_TROUBLE, "no-log",
                       "%s: no log here; check --log, or create one with `benchlog init`", folder);
    *store = bl_alloc(1, sizeof **store);
    (*store)->folder = bl_strdup(folder);
    bl_status status = open_database(*store, mode, (size_t)file.st_size, error);
    if (status != BL_OK) {
        bl_store_close(*store);
        *store = NULL;
    }
    return status;
}

void bl_store_close(bl_store *store) {
    if (!store)
        return;
    mdb_env_close(store->env);
    free(store->folder);
    free(store);
}

/* Writers cannot see an unregistered reader, and would reuse its pages. So it shares the lock that
 * they all take on the folder. */
static bl_status keep_writers_out(bl_store *store, int *lock, bl_error *error) {
    *lock = -1;
    if (!store->unregistered)
        return BL_OK;
    *lock = open(store->folder, O_RDONLY | O_CLOEXEC);
    if (*lock < 0 || TEMP_FAILURE_RETRY(flock(*lock, LOCK_SH)) != 0)
        return bl_fail_errno(error, "cannot lock %s", store->folder);
    return BL_OK;
}

bl_status bl_store_copy(bl_store *store, const char *folder, bl_error *error) {
    char *path = data_path(folder);
    bl_buf draft = {0};
    bl_buf_printf(&draft, "%s.tmp", path);
    int lock = -1, file = -1;
    bl_status status = bl_file_exists(path)
                           ? bl_fail(error, BL_NO, "exists", "%s already holds a log", folder)
                           : keep_writers_out(store, &lock, error);
    if (status == BL_OK) {
        file = open(draft.data, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        int result = file < 0 ? errno : mdb_env_copyfd2(store->env, file, MDB_CP_COMPACT);
        status = bl_lmdb(result, folder, error);
    }
    /* A crash before the rename leaves a folder with no log, never a short one. */
    if (status == BL_OK && (fdatasync(file) != 0 || rename(draft.data, path) != 0))
        status = bl_fail_errno(error, "cannot write %s", path);
    if (status == BL_OK)
        status = bl_folder_sync(folder, error);
    else if (file >= 0)
        (void)unlink(draft.data);
    bl_file_close(&file);
    bl_file_close(&lock);
    bl_buf_free(&draft);
    free(path);
    return status;
}

/* A write to a file that was deleted or replaced would be acknowledged, and then lost. */
static bl_status check_in_place(bl_store *store, bl_error *error) {
    struct stat opened, named;
    int file = -1;
    char *path = data_path(store->folder);
    bool same = mdb_env_get_fd(store->env, &file) == 0 && fstat(file, &opened) == 0 &&
                stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
                opened.st_ino == named.st_ino;
    free(path);
    return same ? BL_OK
                : bl_fail(error, BL_TROUBLE, "replaced",
                          "%s: the log was moved or replaced while it was open; start again",
                          store->folder);
}

bl_status bl_txn_open(bl_store *store, bool write, bl_txn **opened, bl_error *error) {
    bl_txn *txn = bl_alloc(1, sizeof *txn);
    txn->tapes.table = store->table;
    txn->tapes.folder = store->folder;
    bl_status status = keep_writers_out(store, &txn->lock, error);
    if (status == BL_OK && write)
        status = check_in_place(store, error);
    if (status == BL_OK)
        status = bl_lmdb(begin(store, write, &txn->tapes.txn), store->folder, error);
    if (status == BL_OK)
        status = bl_tapes_load(&txn->tapes, write, error);
    txn->blocks.stored = txn->index.stored = txn->index.size = txn->tapes.entries;
    if (status != BL_OK)
        bl_txn_close(txn);
    *opened = status == BL_OK ? txn : NULL;
    return status;
}

bl_status bl_txn_commit(bl_txn *txn, bl_error *error) {
    BL_TRY(bl_blocks_flush(txn, error));
    BL_TRY(bl_index_flush(txn, error));
    BL_TRY(bl_tapes_save(&txn->tapes, error));
    /* LMDB syncs the new pages and then the pointer to them: a crash leaves all or nothing. */
    int result = mdb_txn_commit(txn->tapes.txn);
    txn->tapes.txn = NULL;
    return bl_lmdb(result, txn->tapes.folder, error);
}

void bl_txn_close(bl_txn *txn) {
    if (!txn)
        return;
    bl_blocks_free(&txn->blocks);
    bl_index_free(&txn->index);
    bl_tapes_free(&txn->tapes);
    mdb_txn_abort(txn->tapes.txn);
    bl_file_close(&txn->lock);
    free(txn);
}

uint64_t bl_store_size(const bl_txn *txn) {
    return txn->tapes.entries;
}
