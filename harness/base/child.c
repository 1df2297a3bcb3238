#include "harness/base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/program.h"
#include "strategies/affinity.h"

enum { TICKS_PER_SECOND = 10, FIRST_FREE_FD = 10 };

/* These are blocked and waited for, which needs no handler and leaves no race. */
static sigset_t awaited_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* not under nohup */
        sigaddset(&signals, SIGHUP);
    return signals;
}

void interrupts_hold(void)
{
    sigset_t signals = awaited_signals();
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

static _Noreturn void become_child(const struct child *child, pid_t parent, const sigset_t *signals)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(EXIT_UNFINISHED);
    setpgid(0, 0); /* Ctrl-C is for the parent, and one kill reaches all that this starts */
    signal(SIGTTOU, SIG_IGN);
    sigprocmask(SIG_UNBLOCK, signals, NULL);
    affinity_restore(); /* OpenMP may have narrowed it, which exec would keep */
    _exit(child->main(child->argument));
}

/* Leaves the child unreaped, so that its ID still names its group. */
static bool has_ended(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == pid;
}

/* Quiet time is counted in ticks, so time spent suspended by Ctrl-Z is no hang. */
static enum child_end watch(const struct child *child, pid_t pid, const sigset_t *signals)
{
    const struct timespec tick = {.tv_nsec = 1000000000 / TICKS_PER_SECOND};
    for (long seen = 0, quiet = 0;;) {
        int signal_number = sigtimedwait(signals, NULL, &tick);
        if (signal_number > 0 && signal_number != SIGCHLD)
            return CHILD_INTERRUPTED;
        if (has_ended(pid))
            return CHILD_EXITED;
        long now = child->progress ? *child->progress : 0;
        quiet = now == seen ? quiet + 1 : 0;
        seen = now;
        if (child->patience > 0 && (double)quiet > child->patience * TICKS_PER_SECOND)
            return CHILD_LOST;
        if (child->tick)
            child->tick(child->context);
    }
}

static struct child_result finish(const struct child *child, pid_t pid, enum child_end end)
{
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL);
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (end == CHILD_INTERRUPTED)
        return (struct child_result){end, .what = phrase("was interrupted")};
    if (end == CHILD_LOST)
        return (struct child_result){
            end, .what = phrase("hung: no progress in %.3g s (see --timeout)", child->patience)};
    if (WIFSIGNALED(status))
        return (struct child_result){CHILD_LOST,
                                     .what = phrase("crashed (%s)", strsignal(WTERMSIG(status)))};
    return (struct child_result){end, WEXITSTATUS(status),
                                 phrase("exited with status %d", WEXITSTATUS(status))};
}

struct child_result child_run(const struct child *child)
{
    sigset_t signals = awaited_signals(), before;
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    fflush(NULL);
    pid_t parent = getpid(), pid = fork();
    if (pid == 0)
        become_child(child, parent, &signals);
    struct child_result result = {CHILD_LOST};
    if (pid < 0)
        result.what = phrase("could not start: %s", strerror(errno));
    else
        result = finish(child, pid, watch(child, pid, &signals));
    sigprocmask(SIG_SETMASK, &before, NULL);
    return result;
}

int memory_file(size_t size)
{
    int low = memfd_create("sudoku-bench", MFD_CLOEXEC);
    if (low < 0)
        return -1;
    int fd = ftruncate(low, (off_t)size) == 0 ? fcntl(low, F_DUPFD_CLOEXEC, FIRST_FREE_FD) : -1;
    close(low);
    return fd;
}

void *shared_alloc(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        out_of_memory();
    return memory;
}

void shared_free(void *memory, size_t size)
{
    munmap(memory, size);
}
