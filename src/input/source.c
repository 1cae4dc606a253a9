#include "input/source.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    int descriptor;
    const char *name;
} open_file;

static bl_status read_file(void *context, char *bytes, size_t room, size_t *got, bl_error *error) {
    const open_file *file = context;
    ssize_t size = TEMP_FAILURE_RETRY(read(file->descriptor, bytes, room));
    if (size < 0)
        return bl_fail_errno(error, "cannot read %s", file->name);
    *got = (size_t)size;
    return BL_OK;
}

static void close_file(void *context) {
    open_file *file = context;
    bl_file_close(&file->descriptor);
    free(file);
}

bl_status bl_source_open_file(const char *path, bl_source *source, bl_error *error) {
    *source = (bl_source){0};
    bool standard = strcmp(path, "-") == 0;
    const char *name = standard ? "standard input" : path;
    int descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 && errno == ENOENT)
        return bl_fail(error, BL_TROUBLE, BL_E_NO_FILE, "%s: no such file or folder", name);
    if (descriptor < 0)
        return bl_fail_errno(error, "cannot open %s", name);

    struct stat about;
    bool sized = fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode);
    open_file *file = bl_alloc(1, sizeof *file);
    *file = (open_file){.descriptor = descriptor, .name = name};
    *source = (bl_source){.name = name,
                          .size = sized ? (uint64_t)about.st_size : 0,
                          .read = read_file,
                          .close = close_file,
                          .context = file};
    return BL_OK;
}

static bl_status read_bytes(void *context, char *bytes, size_t room, size_t *got, bl_error *error) {
    bl_slice *rest = context, part = bl_slice_part(*rest, 0, room);
    (void)error;
    memcpy(bytes, part.data, part.size);
    *rest = bl_slice_part(*rest, part.size, SIZE_MAX);
    *got = part.size;
    return BL_OK;
}

bl_source bl_source_open_bytes(const char *name, bl_slice bytes) {
    bl_slice *rest = bl_alloc(1, sizeof *rest);
    *rest = bytes;
    return (bl_source){
        .name = name, .size = bytes.size, .read = read_bytes, .close = free, .context = rest};
}

void bl_source_close(bl_source *source) {
    if (source->close)
        source->close(source->context);
    *source = (bl_source){0};
}

/* By bytes, so that the log's order does not depend on the locale. */
static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bl_status add_files(bl_arena *arena, bl_paths *paths, FTS *walk, bl_error *error) {
    for (FTSENT *found; (found = fts_read(walk));) {
        if (found->fts_level > FTS_ROOTLEVEL && found->fts_name[0] == '.') {
            (void)fts_set(walk, found, FTS_SKIP);
        } else if (found->fts_info == FTS_F || found->fts_info == FTS_SLNONE) {
            *BL_PUSH(paths) = bl_arena_copy(arena, bl_str(found->fts_path));
        } else if (found->fts_errno) {
            errno = found->fts_errno;
            return bl_fail_errno(error, "cannot read %s", found->fts_path);
        }
    }
    return errno ? bl_fail_errno(error, "cannot list a folder") : BL_OK;
}

bl_status bl_paths_add(bl_arena *arena, bl_paths *paths, const char *path, bl_error *error) {
    char *roots[] = {bl_arena_copy(arena, bl_str(path)), NULL};
    if (strcmp(path, "-") == 0 || !bl_folder_exists(path)) {
        *BL_PUSH(paths) = roots[0];
        return BL_OK;
    }
    size_t before = paths->count;
    FTS *walk = bl_allocated(fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_names));
    bl_status status = add_files(arena, paths, walk, error);
    (void)fts_close(walk);
    if (status == BL_OK && paths->count == before)
        return bl_fail(error, BL_NO, BL_E_EMPTY, "%s: the folder holds no files", path);
    return status;
}
