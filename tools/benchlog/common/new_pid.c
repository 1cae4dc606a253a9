#include "benchlog/common/new_pid.h"

#include "base/error.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIGNALLED 128 /* plus the signal's number, as shells report it */

/* A lock lasts until every copy of its descriptor is closed. */
static void close_files(DIR *files) {
    for (const struct dirent *each; (each = readdir(files));) {
        int file = (int)strtol(each->d_name, NULL, 10);
        if (file > STDERR_FILENO && file != dirfd(files))
            (void)close(file);
    }
}

__attribute__((noreturn)) static void end_like(int how) {
    if (WIFEXITED(how))
        _exit(WEXITSTATUS(how));
    sigset_t none;
    sigemptyset(&none);
    (void)signal(WTERMSIG(how), SIG_DFL);
    (void)sigprocmask(SIG_SETMASK, &none, NULL);
    (void)raise(WTERMSIG(how)); /* which a container's first process outlives */
    _exit(SIGNALLED + WTERMSIG(how));
}

__attribute__((noreturn)) static void stand_in_for(pid_t child, const sigset_t *awaited) {
    for (;;) {
        siginfo_t about;
        int how = 0, number = sigwaitinfo(awaited, &about);
        if (waitpid(child, &how, WNOHANG) == child)
            end_like(how);
        /* A terminal has sent its signal to the child too. */
        if (number > 0 && number != SIGCHLD && about.si_code != SI_KERNEL)
            (void)kill(child, number);
    }
}

bool cli_take_new_pid(void) {
    static const int signals[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    DIR *files = opendir("/proc/self/fd");
    if (!files)
        return false;
    sigset_t awaited, before;
    sigemptyset(&awaited);
    for (size_t i = 0; i < BL_COUNT(signals); i++)
        sigaddset(&awaited, signals[i]);
    (void)signal(SIGCHLD, SIG_DFL);
    (void)sigprocmask(SIG_BLOCK, &awaited, &before);
    pid_t parent = getpid(), child = fork();
    if (child > 0) {
        close_files(files);
        stand_in_for(child, &awaited);
    }
    (void)closedir(files);
    (void)sigprocmask(SIG_SETMASK, &before, NULL);
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(BL_TROUBLE);
    return child == 0;
}
