/* Preloaded into a real program, this breaks or records what it does to the files below FAULT_ROOT.
 *
 *   FAULT_TRACE   a file that gets a line for each step: "verb<tab>path<tab>argument<tab>size",
 *                 and after a write's line its bytes
 *   FAULT_AT      the number of the step that goes wrong, from 1
 *   FAULT_HOW     lost, landed (done, but reported as failed), torn (half a write, then a kill),
 *                 killed (just after it)
 *   FAULT_FULL    while this file exists, no file may grow
 *   FAULT_CLOCK   seconds to add to the time of day */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    const char *verb;
    char path[PATH_MAX], argument[PATH_MAX];
    const struct iovec *parts;
    int part_count;
    size_t size;
    long call, values[5]; /* the system call that does it */
} step;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

static long perform(const step *next) {
    const long *values = next->values;
    return syscall(next->call, values[0], values[1], values[2], values[3], values[4]);
}

static void record(const step *done) {
    const char *path = getenv("FAULT_TRACE");
    int trace = path ? open(path, O_WRONLY | O_APPEND | O_CREAT, 0600) : -1;
    if (trace < 0)
        return;
    dprintf(trace, "%s\t%s\t%s\t%zu\n", done->verb, done->path, done->argument, done->size);
    (void)syscall(SYS_writev, trace, done->parts, done->part_count);
    (void)close(trace);
}

static long go_wrong(const step *next, const char *how) {
    if (strcmp(how, "torn") == 0 && next->parts)
        (void)syscall(SYS_pwrite64, next->values[0], next->parts[0].iov_base,
                      next->parts[0].iov_len / 2 / 512 * 512, strtol(next->argument, NULL, 10));
    if (strcmp(how, "landed") == 0 || strcmp(how, "killed") == 0)
        (void)perform(next);
    if (strcmp(how, "torn") == 0 || strcmp(how, "killed") == 0)
        (void)kill(getpid(), SIGKILL);
    errno = EIO;
    return -1;
}

static long take(const step *next) {
    static long count;
    const char *root = getenv("FAULT_ROOT"), *how = getenv("FAULT_HOW");
    if (!root || strncmp(next->path, root, strlen(root)) != 0)
        return perform(next);
    pthread_mutex_lock(&mutex);
    long result = ++count == setting("FAULT_AT") && how ? go_wrong(next, how) : perform(next);
    int cause = errno;
    record(result < 0 ? &(step){"failed"} : next);
    pthread_mutex_unlock(&mutex);
    errno = cause;
    return result;
}

/* `name` starts as zeros. */
static bool name_file(int file, char *name, size_t room) {
    char link[64] = "/proc/self/cwd";
    if (file != AT_FDCWD)
        (void)snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, name, room - 1) > 0;
}

static void make_absolute(char *whole, int folder, const char *path) {
    char here[PATH_MAX / 2] = "";
    bool relative = path[0] != '/' && name_file(folder, here, sizeof here);
    (void)snprintf(whole, PATH_MAX, "%s%s%s", here, relative ? "/" : "", path);
}

static bool disk_is_full(const step *next, int file, off_t end) {
    const char *flag = getenv("FAULT_FULL"), *root = getenv("FAULT_ROOT");
    struct stat about;
    return flag && root && strncmp(next->path, root, strlen(root)) == 0 &&
           access(flag, F_OK) == 0 && fstat(file, &about) == 0 && end > about.st_size;
}

/* `offset` is -1 for the file's own position. */
static ssize_t put(int file, const struct iovec *parts, int count, off_t offset) {
    step next = {fcntl(file, F_GETFL) & O_DSYNC ? "write-through" : "write", .parts = parts,
                 .part_count = count, .call = offset < 0 ? SYS_writev : SYS_pwritev,
                 .values = {file, (long)parts, count, offset}};
    (void)name_file(file, next.path, sizeof next.path);
    for (int i = 0; i < count; i++)
        next.size += parts[i].iov_len;
    offset = offset < 0 ? lseek(file, 0, SEEK_CUR) : offset;
    (void)snprintf(next.argument, sizeof next.argument, "%ld", (long)offset);
    if (disk_is_full(&next, file, offset + (off_t)next.size)) {
        errno = ENOSPC;
        return -1;
    }
    return take(&next);
}

static int flush(const char *verb, int file) {
    step next = {verb, .call = SYS_fsync, .values = {file}};
    (void)name_file(file, next.path, sizeof next.path);
    return (int)take(&next);
}

static int change(step *next, const char *path, const char *other) {
    make_absolute(next->path, (int)next->values[0], path);
    if (other)
        make_absolute(next->argument, (int)next->values[2], other);
    return (int)take(next);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

ssize_t write(int file, const void *bytes, size_t size) {
    return put(file, &(struct iovec){(void *)bytes, size}, 1, -1);
}

ssize_t writev(int file, const struct iovec *parts, int count) {
    return put(file, parts, count, -1);
}

ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset) {
    return put(file, &(struct iovec){(void *)bytes, size}, 1, offset);
}

ssize_t pwrite64(int file, const void *bytes, size_t size, off_t offset) {
    return pwrite(file, bytes, size, offset);
}

ssize_t pwritev(int file, const struct iovec *parts, int count, off_t offset) {
    return put(file, parts, count, offset);
}

int fsync(int file) {
    return flush("sync", file);
}

int fdatasync(int file) {
    return flush("sync", file);
}

int syncfs(int file) {
    return flush("sync-all", file);
}

int renameat(int source, const char *from, int target, const char *to) {
    return change(
        &(step){"rename", .call = SYS_renameat2, .values = {source, (long)from, target, (long)to}},
        from, to);
}

int rename(const char *from, const char *to) {
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int link(const char *from, const char *to) {
    return change(
        &(step){"link", .call = SYS_linkat, .values = {AT_FDCWD, (long)from, AT_FDCWD, (long)to}},
        from, to);
}

int unlink(const char *path) {
    return change(&(step){"unlink", .call = SYS_unlinkat, .values = {AT_FDCWD, (long)path}}, path,
                  NULL);
}

int mkdirat(int folder, const char *path, mode_t mode) {
    return change(&(step){"mkdir", .call = SYS_mkdirat, .values = {folder, (long)path, mode}}, path,
                  NULL);
}

int mkdir(const char *path, mode_t mode) {
    return mkdirat(AT_FDCWD, path, mode);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    now->tv_sec += clock == CLOCK_REALTIME ? setting("FAULT_CLOCK") : 0;
    return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
