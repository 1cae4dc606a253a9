/* Preloaded into a real program, this stands in for machines that a test cannot set up.
 *
 *   PLATFORM_PAGE_SIZE   the size of a memory page
 *   PLATFORM_READ_ONLY   a folder that is mounted read-only
 *   PLATFORM_NFS         a folder that is on NFS
 *   PLATFORM_PID         the ID of the first process, as in a container of its own */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

static long first_process;

__attribute__((constructor)) static void note_first_process(void) {
    first_process = syscall(SYS_getpid);
}

static pid_t as_seen(long process) {
    const char *id = getenv("PLATFORM_PID");
    return (pid_t)(id && process == first_process ? strtol(id, NULL, 10) : process);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

/* libsodium protects real pages. */
long sysconf(int name) {
    const char *size = getenv("PLATFORM_PAGE_SIZE");
    Dl_info caller;
    if (size && name == _SC_PAGESIZE && dladdr(__builtin_return_address(0), &caller) &&
        !strstr(caller.dli_fname, "sodium"))
        return strtol(size, NULL, 10);
    return ((long (*)(int))dlsym(RTLD_NEXT, "sysconf"))(name);
}

pid_t getpid(void) {
    return as_seen(syscall(SYS_getpid));
}

pid_t getppid(void) {
    return as_seen(syscall(SYS_getppid));
}

int statfs(const char *path, struct statfs *about) {
    const char *mount = getenv("PLATFORM_NFS");
    int result = (int)syscall(SYS_statfs, path, about);
    if (mount && strncmp(path, mount, strlen(mount)) == 0)
        about->f_type = 0x6969;
    return result;
}

int open(const char *path, int flags, ...) {
    const char *mount = getenv("PLATFORM_READ_ONLY");
    if (mount && (flags & O_ACCMODE) != O_RDONLY && strncmp(path, mount, strlen(mount)) == 0 &&
        path[strlen(mount)] == '/') {
        errno = EROFS;
        return -1;
    }
    va_list rest;
    va_start(rest, flags);
    unsigned mode = flags & O_CREAT ? va_arg(rest, unsigned) : 0;
    va_end(rest);
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
