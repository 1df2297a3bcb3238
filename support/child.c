#include "support/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/clock.h"
#include "support/program.h"

enum { TICKS_PER_SECOND = 10 };

static const int interrupt_signals[] = {SIGINT, SIGTERM, SIGHUP, 0};

static void add_unless_ignored(sigset_t *signals, int signal_number)
{
    struct sigaction now;
    if (sigaction(signal_number, NULL, &now) == 0 && now.sa_handler != SIG_IGN)
        sigaddset(signals, signal_number);
}

/* Returns the signals that the parent acts on while a child runs. It blocks them and receives them
 * with sigtimedwait, so it needs no handler, and none can slip in between a check and a wait. */
static sigset_t awaited_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    add_unless_ignored(&signals, SIGHUP); /* nohup, for one, ignores this signal. */
    add_unless_ignored(&signals, SIGTSTP);
    return signals;
}

void interrupts_hold(void)
{
    sigset_t signals = awaited_signals();
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

/* This is also a signal handler, so it uses no stream. */
static _Noreturn void end_as_interrupted(int signal_number)
{
    (void)signal_number;
    static const char words[] = ": interrupted\n";
    if (write(STDERR_FILENO, program_invocation_short_name, strlen(program_invocation_short_name)) >
        0)
        (void)!write(STDERR_FILENO, words, sizeof words - 1);
    _exit(EXIT_UNFINISHED);
}

/* Gives the handler to each signal that is an interrupt. */
static void handle_interrupts(void (*handler)(int))
{
    sigset_t awaited = awaited_signals();
    for (const int *each = interrupt_signals; *each; each++)
        if (sigismember(&awaited, *each))
            signal(*each, handler);
}

void interrupts_catch(void)
{
    handle_interrupts(end_as_interrupted);
}

bool interrupt_is_held(void)
{
    sigset_t pending, awaited = awaited_signals();
    sigpending(&pending);
    for (const int *each = interrupt_signals; *each; each++)
        if (sigismember(&awaited, *each) && sigismember(&pending, *each))
            return true;
    return false;
}

/* Has the kernel kill the caller's process group when the parent dies, even by SIGKILL and even
 * while the group is stopped. The lifeline is a pipe whose writing end only the parent keeps. When
 * that end closes, the kernel signals the owner of the reading end, and here the owner is the group
 * and the signal is SIGKILL. The reading end stays open across exec. */
static bool tie_group_to_parent(const int lifeline[2])
{
    int fd = fcntl(lifeline[0], F_DUPFD, FIRST_FREE_FD);
    bool tied = fd >= 0 && fcntl(fd, F_SETOWN, -getpid()) == 0 &&
                fcntl(fd, F_SETSIG, SIGKILL) == 0 && fcntl(fd, F_SETFL, O_ASYNC) == 0;
    close(lifeline[0]);
    close(lifeline[1]);
    return tied;
}

static _Noreturn void become_child(const struct child *child, pid_t parent, const int lifeline[2],
                                   const sigset_t *signals)
{
    /* Die with the parent, which may already have died before prctl took effect. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(EXIT_UNFINISHED);
    /* In a process group of its own, the child does not get the terminal's Ctrl-C, and one kill
     * reaches all the processes that it starts. Ignoring SIGTTOU lets it still write to the
     * terminal. */
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN);
    if (!tie_group_to_parent(lifeline))
        _exit(fail(EXIT_UNFINISHED, "cannot set up a child process: %s", strerror(errno)));
    handle_interrupts(SIG_DFL);
    sigprocmask(SIG_UNBLOCK, signals, NULL);
    _exit(child->main(child->argument));
}

/* Returns the child's state: CLD_EXITED, CLD_STOPPED and so on, or 0 while it runs. A dead child is
 * not reaped here, so that its ID cannot be reused before its group has been killed. */
static int state_of(pid_t pid)
{
    siginfo_t info = {0};
    if (waitid(P_PID, (id_t)pid, &info, WEXITED | WSTOPPED | WNOHANG | WNOWAIT) != 0)
        return CLD_EXITED;
    return info.si_pid == pid ? info.si_code : 0;
}

/* Handles Ctrl-Z, which reaches only this process because the child has a group of its own. It
 * stops the child and then this process, and continues the child when this process is continued. */
static void suspend(const struct child *child, pid_t pid)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    int64_t start = now_ns();
    kill(-pid, child->has_children ? SIGTSTP : SIGSTOP);
    raise(SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &stop, NULL); /* This process stops here. */
    sigprocmask(SIG_BLOCK, &stop, NULL);
    if (child->link)
        child->link->suspended_ns += now_ns() - start;
    kill(-pid, SIGCONT);
}

/* Waits until the child ends, pauses or hangs, or this process is interrupted. The time without
 * progress is counted in ticks and not read from a clock, so that time spent suspended by Ctrl-Z is
 * not mistaken for a hang. */
static enum child_end wait_for_child(const struct child *child, pid_t pid, const sigset_t *signals)
{
    const struct timespec tick = {.tv_nsec = 1000000000 / TICKS_PER_SECOND};
    for (long last_progress = 0, idle_ticks = 0;;) {
        int signal_number = sigtimedwait(signals, NULL, &tick);
        if (signal_number == SIGTSTP) {
            suspend(child, pid);
        } else if (signal_number > 0 && signal_number != SIGCHLD) {
            /* The signal is made pending again, so that no caller can lose it. */
            raise(signal_number);
            return CHILD_INTERRUPTED;
        }
        int state = state_of(pid);
        if (state && state != CLD_STOPPED)
            return CHILD_EXITED;
        if (state && child->link && child->link->pauses > child->link->resumes)
            return CHILD_PAUSED;
        /* A child that handles Ctrl-Z itself may stop late, after it was sent SIGCONT. */
        if (state && child->has_children)
            kill(-pid, SIGCONT);
        long progress = child->progress ? *child->progress : 0;
        if (progress != last_progress)
            idle_ticks = 0;
        else if (signal_number < 0)
            idle_ticks++;
        last_progress = progress;
        if (child->hang_timeout_s > 0 &&
            (double)idle_ticks > child->hang_timeout_s * (double)TICKS_PER_SECOND)
            return CHILD_FAILED;
        if (child->tick)
            child->tick(child->context);
    }
}

/* LLVM's OpenMP runtime keeps a file in /dev/shm for each process that uses it, and leaves it there
 * if the process is killed. */
static void remove_openmp_registration(pid_t pid)
{
    unlink(phrase("/dev/shm/__KMP_REGISTERED_LIB_%d_%d", (int)pid, (int)getuid()).text);
}

/* Kills and reaps the child, unless it has only paused, and words what became of it. */
static struct child_result finish(struct child *child, pid_t pid, enum child_end end)
{
    child->pid = end == CHILD_PAUSED ? pid : 0;
    if (end == CHILD_PAUSED)
        return (struct child_result){.end = end};
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL);
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(child->lifeline);
    remove_openmp_registration(pid);
    if (end == CHILD_INTERRUPTED)
        return (struct child_result){.end = end, .description = phrase("was interrupted")};
    if (end == CHILD_FAILED)
        return (struct child_result){
            .end = end,
            .description =
                phrase("hung: no progress in %.3g s (see --timeout)", child->hang_timeout_s)};
    if (WIFSIGNALED(status))
        return (struct child_result){.end = CHILD_FAILED,
                                     .description =
                                         phrase("crashed (%s)", strsignal(WTERMSIG(status)))};
    return (struct child_result){.end = end,
                                 .status = WEXITSTATUS(status),
                                 .description =
                                     phrase("exited with status %d", WEXITSTATUS(status))};
}

/* Returns the new child's ID. On failure, it returns -1 and sets errno. */
static pid_t start_child(struct child *child, const sigset_t *signals)
{
    int lifeline[2];
    if (pipe2(lifeline, O_CLOEXEC) != 0)
        return -1;
    fflush(NULL);
    pid_t parent = getpid(), pid = fork();
    if (pid == 0)
        become_child(child, parent, lifeline, signals);
    close(lifeline[0]);
    child->lifeline = lifeline[1];
    if (pid < 0)
        close(child->lifeline);
    else
        setpgid(pid, pid); /* The child does this too, since either of the two may run first. */
    return pid;
}

struct child_result child_run(struct child *child)
{
    sigset_t signals = awaited_signals(), before;
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t pid = start_child(child, &signals);
    struct child_result result = {.end = CHILD_FAILED};
    if (pid < 0)
        result.description = phrase("could not start: %s", strerror(errno));
    else
        result = finish(child, pid, wait_for_child(child, pid, &signals));
    bool is_holding = sigismember(&before, SIGINT);
    if (!is_holding && interrupt_is_held())
        end_as_interrupted(0);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return result;
}

struct child_result child_resume(struct child *child)
{
    sigset_t signals = awaited_signals();
    child->link->resumes++;
    kill(-child->pid, SIGCONT);
    return finish(child, child->pid, wait_for_child(child, child->pid, &signals));
}

void child_kill(struct child *child)
{
    if (child->pid)
        finish(child, child->pid, CHILD_INTERRUPTED);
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
