#include "support/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/clock.h"
#include "support/program.h"

enum { TICK_MS = 100, NS_PER_MS = 1000000 };

static const int interrupt_signals[] = {SIGINT, SIGTERM, SIGHUP, 0};

static void add_unless_ignored(sigset_t *signals, int signal_number)
{
    struct sigaction now;
    if (sigaction(signal_number, NULL, &now) == 0 && now.sa_handler != SIG_IGN)
        sigaddset(signals, signal_number);
}

/* Returns the signals that the parent acts on while a child runs. It blocks them and polls for
 * them, so it needs no handler, and none can slip in between a check and a wait. */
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

/* Empties a capture, which may be NULL, and gives it a new pipe. Returns false if that fails. */
static bool capture_open(struct capture *capture)
{
    if (!capture)
        return true;
    capture->text = capture->text ? g_string_truncate(capture->text, 0) : g_string_new("");
    capture->printed = 0;
    return pipe2(capture->pipe, O_CLOEXEC) == 0 &&
           fcntl(capture->pipe[0], F_SETFL, O_NONBLOCK) == 0;
}

/* Returns the descriptor from which a capture reads, or -1 if there is none. */
static int capture_source(const struct capture *capture)
{
    return capture && capture->pipe[0] ? capture->pipe[0] : -1;
}

/* Reads one piece of what the child has printed. Returns whether there was any. */
static bool capture_read(struct capture *capture)
{
    char bytes[1 << 16];
    ssize_t count = capture ? read(capture_source(capture), bytes, sizeof bytes) : 0;
    if (count <= 0)
        return false;
    capture->printed += (uint64_t)count;
    if (capture->take)
        capture->take(capture->context, bytes, (size_t)count);
    GString *text = g_string_append_len(capture->text, bytes, count);
    if (text->len > capture->limit)
        g_string_erase(text, capture->keeps_end ? 0 : (gssize)capture->limit,
                       (gssize)(text->len - capture->limit));
    return true;
}

/* Reads what is left, and closes the pipe. The parent has kept the writing end open too, so that it
 * never had to deal with the end of the output. */
static void capture_close(struct capture *capture)
{
    if (capture_source(capture) < 0)
        return;
    while (capture_read(capture))
        continue;
    close(capture->pipe[0]);
    close(capture->pipe[1]);
    capture->pipe[0] = 0;
}

static bool is_flooded(const struct capture *capture)
{
    return capture && capture->stops_child && capture->printed > capture->limit;
}

/* A child that pauses may be stopped when it is to end, and could then act on no signal. */
static int ending_signal(const struct child *child)
{
    return child->has_children && !child->link ? SIGTERM : SIGKILL;
}

/* Has the kernel send a signal to the caller's process group when the parent dies, even by SIGKILL.
 * The lifeline is a pipe whose writing end only the parent keeps. When that end closes, the kernel
 * signals the owner of the reading end, and here the owner is the group. If the parent has died
 * already, the close below does it. The reading end stays open across exec. */
static bool tie_group_to_parent(const int lifeline[2], int signal_number)
{
    int fd = fcntl(lifeline[0], F_DUPFD, FIRST_FREE_FD);
    bool tied = fd >= 0 && fcntl(fd, F_SETOWN, -getpid()) == 0 &&
                fcntl(fd, F_SETSIG, signal_number) == 0 && fcntl(fd, F_SETFL, O_ASYNC) == 0;
    close(lifeline[0]);
    close(lifeline[1]);
    return tied;
}

static _Noreturn void become_child(const struct child *child, const int lifeline[2],
                                   const sigset_t *signals)
{
    /* In a process group of its own, the child does not get the terminal's Ctrl-C, and one kill
     * reaches all the processes that it starts. Ignoring SIGTTOU lets it still write to the
     * terminal. */
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN);
    if (!tie_group_to_parent(lifeline, ending_signal(child)) ||
        (child->output && dup2(child->output->pipe[1], STDOUT_FILENO) < 0) ||
        (child->errors && dup2(child->errors->pipe[1], STDERR_FILENO) < 0))
        _exit(fail(EXIT_UNFINISHED, "cannot set up a child process: %s", strerror(errno)));
    handle_interrupts(SIG_DFL);
    /* A child that cleans up starts as if it had called interrupts_hold. */
    if (ending_signal(child) == SIGKILL)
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

/* Waits for a signal or for output, but no longer than a tick. Returns the time that has passed. It
 * is never more than a tick, so that time spent stopped is not mistaken for a hang. */
static int64_t wait_for_event(const struct child *child, const sigset_t *signals)
{
    struct pollfd files[] = {{.fd = signalfd(-1, signals, SFD_CLOEXEC), .events = POLLIN},
                             {.fd = capture_source(child->output), .events = POLLIN},
                             {.fd = capture_source(child->errors), .events = POLLIN}};
    int64_t start = now_ns(), tick_ns = (int64_t)TICK_MS * NS_PER_MS;
    int ready = poll(files, G_N_ELEMENTS(files), TICK_MS);
    close(files[0].fd);
    capture_read(child->output);
    capture_read(child->errors);
    int64_t passed_ns = now_ns() - start;
    return ready == 0 ? tick_ns : MIN(passed_ns, tick_ns);
}

/* Waits until the child ends, pauses or must be killed, or this process is interrupted. */
static enum child_end wait_for_child(const struct child *child, pid_t pid, const sigset_t *signals)
{
    bool was_suspended = false;
    for (int64_t last_progress = 0, idle_ns = 0;;) {
        idle_ns += wait_for_event(child, signals);
        int signal_number = sigtimedwait(signals, NULL, &(struct timespec){0});
        if (signal_number == SIGTSTP) {
            suspend(child, pid);
            was_suspended = true;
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
        if (is_flooded(child->output) || is_flooded(child->errors))
            return CHILD_FLOODED;
        /* A process that handles Ctrl-Z itself may stop late, after it was sent SIGCONT. The
         * signal is not sent without cause, since it cancels the stop that a tracer waits for, and
         * LeakSanitizer would then hang. */
        if (child->has_children && (state || was_suspended))
            kill(-pid, SIGCONT);
        long progress = child->progress ? *child->progress : 0;
        idle_ns = progress == last_progress ? idle_ns : 0;
        last_progress = progress;
        if (child->hang_timeout_s > 0 && (double)idle_ns > child->hang_timeout_s * 1e9)
            return CHILD_HUNG;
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

struct child_result child_ended(int wait_status)
{
    bool crashed = WIFSIGNALED(wait_status);
    int status = crashed ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
    return (struct child_result){.end = crashed ? CHILD_CRASHED : CHILD_EXITED,
                                 .status = status,
                                 .description = crashed ? phrase("crashed (%s)", strsignal(status))
                                                        : phrase("exited with status %d", status)};
}

struct child_result child_not_started(int error)
{
    return (struct child_result){.end = CHILD_NOT_STARTED,
                                 .status = error,
                                 .description = phrase("could not start: %s", strerror(error))};
}

/* Ends and reaps the child, unless it has only paused, and words what became of it. */
static struct child_result finish(struct child *child, pid_t pid, enum child_end end)
{
    child->pid = end == CHILD_PAUSED ? pid : 0;
    struct child_result result = {.end = end, .description = phrase("was interrupted")};
    if (end == CHILD_PAUSED)
        return result;
    kill(-pid, ending_signal(child));
    kill(pid, ending_signal(child));
    kill(-pid, SIGCONT);
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(child->lifeline);
    capture_close(child->output);
    capture_close(child->errors);
    remove_openmp_registration(pid);
    if (end == CHILD_HUNG)
        result.description =
            phrase("hung: no progress in %.3g s (see --timeout)", child->hang_timeout_s);
    else if (end != CHILD_INTERRUPTED && (is_flooded(child->output) || is_flooded(child->errors)))
        result =
            (struct child_result){.end = CHILD_FLOODED, .description = phrase("printed too much")};
    return result.end == CHILD_EXITED ? child_ended(status) : result;
}

/* Returns the new child's ID. On failure, it returns -1 and sets errno. */
static pid_t start_child(struct child *child, const sigset_t *signals)
{
    int lifeline[2];
    if (!capture_open(child->output) ||
        (child->errors != child->output && !capture_open(child->errors)) ||
        pipe2(lifeline, O_CLOEXEC) != 0)
        return -1;
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0)
        become_child(child, lifeline, signals);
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
    struct child_result result = pid < 0 ? child_not_started(errno)
                                         : finish(child, pid, wait_for_child(child, pid, &signals));
    if (pid < 0) {
        capture_close(child->output);
        capture_close(child->errors);
    }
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
