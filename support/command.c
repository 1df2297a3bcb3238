/* A small process, the keeper, stands between the caller and the program. It is an ordinary child,
 * so child.c deals with the output, the time limit and the terminal's signals.
 *
 * No process of the program outlives the keeper, for these reasons. The keeper is a subreaper, so
 * every orphan below it becomes its child. It is a new process, so all its children come from the
 * program. It is never killed, but asked to end, and it ends only once it has no child left.
 *
 * The keeper sleeps until the program ends, and so reads the clock at once, however busy the caller
 * is with the output. */
#include "support/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/clock.h"

/* This is in shared memory. The keeper writes it, except where a comment says otherwise. */
struct keeper {
    const struct command *command; /* The caller writes this. */
    struct command_result result;
    struct child_result failure; /* The new process writes this if it cannot execute the program. */
    _Atomic int64_t start_ns;    /* The new process writes this first. */
    pid_t pid;
    int64_t grace_ends_ns;
    long peak_kb;
};

static _Noreturn void execute(struct keeper *keeper)
{
    const struct command *command = keeper->command;
    const char *name = command->argv[0];
    const char *path = strchr(name, '/') ? name : g_find_program_in_path(name);
    int input = command->input ? command->input : open("/dev/null", O_RDONLY | O_CLOEXEC);
    int refusal = 0;
    errno = ENOENT;
    /* The death signal is for the case that somebody kills the keeper itself. */
    if (path && setsid() >= 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
        dup2(input, STDIN_FILENO) >= 0 &&
        !(command->prepare && (refusal = command->prepare(command->context, path)))) {
        for (int number = 1; number < NSIG; number++)
            signal(number, SIG_DFL);
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        keeper->start_ns = now_ns();
        execv(path, command->argv);
    }
    keeper->failure = child_not_started(refusal ? refusal : errno);
    keeper->failure.end = refusal ? CHILD_NOT_PREPARED : CHILD_NOT_STARTED;
    _exit(EXIT_FAILURE);
}

/* Returns the parent of a process, or 0 if the process has gone. */
static pid_t parent_of(pid_t pid)
{
    g_autofree char *stat = NULL;
    g_file_get_contents(phrase("/proc/%d/stat", pid).text, &stat, NULL, NULL);
    const char *name_end = stat ? strrchr(stat, ')') : NULL;
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

/* Sends a signal to every process of the program. Returns how many processes got it. */
static int signal_program(const struct keeper *keeper, int number)
{
    int count = 0;
    kill(-keeper->pid, number); /* This is one step, which no number of forks can outrun. */
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        pid_t pid = (pid_t)strtol(name, NULL, 10), ancestor = pid;
        while (ancestor > 0 && ancestor != getpid())
            ancestor = getsid(ancestor) == keeper->pid ? getpid() : parent_of(ancestor);
        count += ancestor > 0 && pid != getpid() && kill(pid, number) == 0;
    }
    return count;
}

/* Keeps the program and its clock stopped until the user continues, or the keeper is to end. */
static int suspend_program(struct keeper *keeper)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCONT);
    sigaddset(&signals, SIGTERM);
    int64_t stopped_at_ns = now_ns();
    signal_program(keeper, SIGSTOP);
    int number = 0;
    sigwait(&signals, &number);
    signal_program(keeper, SIGCONT);
    keeper->start_ns += now_ns() - stopped_at_ns;
    return number;
}

/* Reaps the processes that have ended. If the program itself is among them, it notes how and when.
 * Returns whether any is still running. */
static bool reap(struct keeper *keeper)
{
    int status;
    pid_t pid;
    for (struct rusage usage; (pid = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
        keeper->peak_kb = MAX(keeper->peak_kb, usage.ru_maxrss);
        keeper->result.cpu_ns += rusage_cpu_ns(&usage);
        if (pid != keeper->pid)
            continue;
        keeper->result.start_ns = keeper->start_ns;
        keeper->result.ns = now_ns() - keeper->start_ns;
        keeper->result.child = child_ended(status);
        keeper->grace_ends_ns = now_ns() + (int64_t)(keeper->command->grace_s * 1e9);
    }
    return pid == 0;
}

/* Waits until the program and its processes have ended, or must be killed. */
static void watch(struct keeper *keeper, const sigset_t *signals)
{
    const struct command *command = keeper->command;
    struct command_result *result = &keeper->result;
    const struct timespec interval = {.tv_nsec = COMMAND_CHECK_MS * 1000000L};
    for (int64_t next_check_ns = now_ns() + interval.tv_nsec; reap(keeper);) {
        if (keeper->grace_ends_ns && now_ns() >= keeper->grace_ends_ns) {
            if (command->grace_s > 0 && result->child.end == CHILD_EXITED)
                result->child.end = CHILD_LEFT_CHILDREN;
            return;
        }
        if (command->check && now_ns() >= next_check_ns) {
            result->limit = command->check(command->context, keeper->pid, keeper->peak_kb);
            next_check_ns = now_ns() + interval.tv_nsec;
        }
        bool wakes = command->check || keeper->grace_ends_ns;
        int number =
            result->limit ? SIGTERM : sigtimedwait(signals, NULL, wakes ? &interval : NULL);
        if ((number == SIGTSTP ? suspend_program(keeper) : number) == SIGTERM)
            return;
    }
    if (command->check)
        result->limit = command->check(command->context, 0, keeper->peak_kb);
}

static int keep(void *argument)
{
    struct keeper *keeper = argument;
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    /* SIGCONT is left pending, for suspend_program. The kernel drops it when SIGTSTP arrives. */
    sigdelset(&signals, SIGCONT);
    const char *folder = keeper->command->folder;
    pid_t pid = (folder && chdir(folder) != 0) || prctl(PR_SET_CHILD_SUBREAPER, 1) ? -1 : fork();
    if (pid == 0)
        execute(keeper);
    if (pid < 0) {
        keeper->failure = child_not_started(errno);
        return 0;
    }
    keeper->pid = pid;
    watch(keeper, &signals);
    while (reap(keeper) && signal_program(keeper, SIGKILL) > 0)
        wait(NULL);
    return 0;
}

struct command_result command_run(struct command *command)
{
    struct keeper *keeper = shared_alloc(sizeof *keeper);
    keeper->command = command;
    command->child.main = keep;
    command->child.argument = keeper;
    command->child.has_children = true;
    struct child_result kept = child_run(&command->child);
    struct command_result result = keeper->result;
    if (kept.end != CHILD_EXITED || kept.status != 0)
        result = (struct command_result){.child = kept};
    else if (keeper->failure.status)
        result = (struct command_result){.child = keeper->failure};
    else if (result.limit)
        result.child = (struct child_result){.end = CHILD_OVER_LIMIT,
                                             .description = phrase("went past %s", result.limit)};
    shared_free(keeper, sizeof *keeper);
    return result;
}
