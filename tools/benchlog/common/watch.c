#include "benchlog/common/watch.h"

#include "base/clock.h"
#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* Seconds of processor time between beats. Sorting the Standings of a large log takes longest. */
#define PATIENCE 10
#define ENTRIES_A_SECOND 100000

/* Shared by both processes. */
struct cli_watch {
    uint64_t index, most;
    double wound; /* when the timer was last set */
    bool stopped;
};

static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGVTALRM};

static void set_timer(uint64_t seconds) {
    (void)setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = (time_t)seconds}, NULL);
}

static void beat(void *context, uint64_t done, uint64_t total) {
    cli_watch *watch = context;
    double now = bl_clock_steady();
    watch->index = done < total ? done : BL_NO_INDEX;
    watch->most = BL_MAX(watch->most, done);
    if (now - watch->wound < 0.1)
        return;
    watch->wound = now;
    set_timer(PATIENCE + watch->most / ENTRIES_A_SECOND);
    cli_progress(done, total, "auditing");
}

bl_pulse cli_watch_pulse(cli_watch *watch) {
    return (bl_pulse){beat, watch};
}

void cli_watch_stop(cli_watch *watch) {
    set_timer(0);
    watch->stopped = true;
}

static void become_child(pid_t parent) {
    /* The parent may have died before this was asked for. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(BL_TROUBLE);
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    for (size_t i = 0; i < BL_COUNT(crashes); i++)
        (void)signal(crashes[i], SIG_DFL);
}

static bl_status await_child(pid_t child, const cli_watch *watch, bl_error *error) {
    int how = 0;
    while (waitpid(child, &how, 0) < 0)
        if (errno != EINTR)
            return bl_fail_errno(error, "cannot wait for the process that reads the log");
    if (WIFEXITED(how))
        _exit(WEXITSTATUS(how));
    int number = WTERMSIG(how);
    for (size_t i = 0; i < BL_COUNT(crashes) && !watch->stopped; i++)
        if (crashes[i] == number)
            return bl_fail(error, BL_TROUBLE, "damaged",
                           "the database is damaged%s%s: its reader %s (%s); restore a backup, or "
                           "mirror the published copy",
                           watch->index == BL_NO_INDEX ? "" : " here or later",
                           number == SIGABRT ? ", unless memory ran out" : "",
                           number == SIGVTALRM ? "hung" : "crashed", strsignal(number));
    return bl_fail(error, BL_TROUBLE, "killed", "the process that reads the log was ended (%s)",
                   strsignal(number));
}

bl_status cli_watch_start(cli_watch **watch, uint64_t *index, bl_error *error) {
    *index = BL_NO_INDEX;
    *watch = mmap(NULL, sizeof **watch, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (*watch == MAP_FAILED)
        return bl_fail_errno(error, "cannot share memory");
    **watch = (cli_watch){.index = BL_NO_INDEX, .wound = -1};
    /* A parent that ignores this signal would leave nothing to wait for. */
    (void)signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        return bl_fail_errno(error, "cannot start a process");
    if (child == 0) {
        become_child(parent);
        return BL_OK;
    }
    bl_status status = await_child(child, *watch, error);
    *index = (*watch)->index;
    return status;
}
