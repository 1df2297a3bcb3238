/* Why nothing is left running. The supervisor is a subreaper, so every orphan below it becomes its
 * child; and it is a new process, so all its children come from the program. It kills its children
 * until it has none. It has a session of its own, so it outlives a SIGKILL to the user's process
 * group, and then does the same. */
#include "grader/supervisor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/program.h"

/* How long a program's children may take to follow it. */
static const double GRACE_SECONDS = 0.25;

/* A program under way. */
struct process {
    pid_t pid; /* 0 once it is reaped */
    int pipe;  /* -1 once it is at its end */
    size_t printed;
    int64_t start_ns, deadline_ns;
};

static _Noreturn void wait_for_supervisor(pid_t pid, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(signals, NULL);
        if (number > 0 && number != SIGCHLD)
            kill(pid, SIGTERM);
    }
    _exit(WIFEXITED(status)
              ? WEXITSTATUS(status)
              : fail(EXIT_UNFINISHED, "grading was stopped: %s", strsignal(WTERMSIG(status))));
}

int supervisor_start(struct supervisor *supervisor)
{
    sigset_t signals;
    sigemptyset(&signals);
    const int awaited[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        sigaddset(&signals, awaited[i]);
    if (signal(SIGHUP, SIG_DFL) == SIG_IGN) { /* under nohup */
        signal(SIGHUP, SIG_IGN);
        sigdelset(&signals, SIGHUP);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &supervisor->mask);

    pid_t parent = getpid(), pid = fork();
    if (pid > 0)
        wait_for_supervisor(pid, &signals);
    if (pid < 0 || setsid() < 0 || prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent ||
        prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 ||
        (supervisor->signals = signalfd(-1, &signals, SFD_CLOEXEC)) < 0)
        return fail(EXIT_UNFINISHED, "cannot start a process: %s", strerror(errno));
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    supervisor->output = must_alloc(MOST_OUTPUT + 2, 1);
    return 0;
}

void supervisor_stop(struct supervisor *supervisor)
{
    free(supervisor->output);
    close(supervisor->signals);
    sigprocmask(SIG_SETMASK, &supervisor->mask, NULL);
}

/* Starts the program in a session of its own, with default signals. Returns 0 or an errno value. */
static int spawn(char *const *argv, const char *input, int output, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    if (posix_spawn_file_actions_init(&actions) || posix_spawnattr_init(&attributes) ||
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ||
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO) ||
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input, O_RDONLY, 0))
        out_of_memory();
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int error = posix_spawnp(pid, argv[0], &actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Reads what the pipe holds now, up to one byte more than the limit. */
static void read_output(struct process *process, char *output)
{
    while (process->pipe >= 0 && process->printed <= MOST_OUTPUT) {
        ssize_t count =
            read(process->pipe, output + process->printed, MOST_OUTPUT + 1 - process->printed);
        if (count < 0)
            return;
        process->printed += (size_t)count;
        if (count == 0) {
            close(process->pipe);
            process->pipe = -1;
        }
    }
}

/* Reaps the children that have ended, and notes the program's own end. False if none is left. */
static bool reap(struct process *process, struct run *run)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid != process->pid)
            continue;
        *run = (struct run){.end = WIFEXITED(status) ? RUN_EXITED : RUN_SIGNALLED,
                            .code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
                            .ns = now_ns() - process->start_ns};
        process->pid = 0;
        int64_t grace_ends = WIFEXITED(status) ? deadline_after(GRACE_SECONDS) : now_ns();
        if (grace_ends < process->deadline_ns)
            process->deadline_ns = grace_ends;
    }
    return pid == 0;
}

/* Waits until the program and its children have ended or must be stopped. False if interrupted. */
static bool watch(const struct supervisor *supervisor, struct process *process, struct run *run)
{
    for (;;) {
        bool running = reap(process, run);
        read_output(process, supervisor->output);
        int64_t left_ms = (process->deadline_ns - now_ns()) / 1000000;
        if (process->printed > MOST_OUTPUT)
            run->end = RUN_FLOODED;
        else if (running && left_ms <= 0 && run->end == RUN_EXITED)
            run->end = RUN_LEFT_CHILDREN;
        if (run->end == RUN_FLOODED || !running || left_ms <= 0)
            return true;

        struct pollfd files[] = {{.fd = supervisor->signals, .events = POLLIN},
                                 {.fd = process->pipe, .events = POLLIN}};
        struct signalfd_siginfo signal;
        if (poll(files, 2, left_ms < INT32_MAX ? (int)left_ms : INT32_MAX) > 0 &&
            files[0].revents && read(supervisor->signals, &signal, sizeof signal) > 0 &&
            signal.ssi_signo != SIGCHLD)
            return false;
    }
}

/* Kills each child, with the process group that it leads, if any. Returns how many it killed. */
static int kill_children(void)
{
    int killed = 0;
    DIR *processes = opendir("/proc");
    for (struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        siginfo_t ignored;
        /* Only a child can be waited for. */
        if (pid > 0 && waitid(P_PID, (id_t)pid, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0) {
            kill(-pid, SIGKILL);
            killed += kill(pid, SIGKILL) == 0;
        }
    }
    if (processes)
        closedir(processes);
    return killed;
}

static void kill_descendants(const struct process *process)
{
    if (process->pid)
        kill(-process->pid, SIGKILL);
    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) >= 0;)
        if (pid == 0 && (kill_children() == 0 || wait(NULL) < 0))
            return;
}

int supervisor_run(struct supervisor *supervisor, char *const *argv, const char *input,
                   double seconds, struct run *run)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0)
        return fail(EXIT_UNFINISHED, "cannot make a pipe: %s", strerror(errno));
    struct process process = {
        .pipe = ends[0], .start_ns = now_ns(), .deadline_ns = deadline_after(seconds)};
    int error = spawn(argv, input, ends[1], &process.pid);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return fail(error == EAGAIN || error == ENOMEM ? EXIT_UNFINISHED : EXIT_USAGE,
                    "cannot run %s: %s%s", argv[0], strerror(error),
                    strchr(argv[0], '/') ? "" : "; a program in this folder needs ./ before it");
    }

    *run = (struct run){.end = RUN_TIMED_OUT};
    bool finished = watch(supervisor, &process, run);
    kill_descendants(&process);
    if (process.pipe >= 0)
        close(process.pipe);
    for (size_t i = 0; i < process.printed; i++)
        if (!supervisor->output[i])
            supervisor->output[i] = ' ';
    supervisor->output[process.printed] = '\0';
    run->output = supervisor->output;
    return finished ? 0 : fail(EXIT_UNFINISHED, "interrupted");
}
