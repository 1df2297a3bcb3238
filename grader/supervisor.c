/* No process of the graded program outlives its case, for these reasons. The supervisor is a
 * subreaper, so every orphan below it becomes its child. It is a new process, so all its children
 * come from the program. After each case it kills its children until it has none.
 *
 * The supervisor also has a session of its own. So it survives a SIGKILL to the user's process
 * group, learns that its parent has died, and cleans up in the same way. The terminal's Ctrl-Z
 * reaches only the parent too, which passes it on. */
#include "grader/supervisor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/child.h"
#include "support/clock.h"
#include "support/program.h"
#include "support/text.h"

/* After a program has exited, the processes that it started have this long to end too. */
static const double GRACE_SECONDS = 0.25;

struct running_program {
    pid_t pid;      /* 0 once it has been reaped */
    int pipe;       /* the pipe that carries its output, or -1 after the end of the output */
    size_t printed; /* the bytes of output that have been read */
    int64_t start_ns, deadline_ns;
    pid_t limited_group;   /* its process group if the sandbox's limits apply, and otherwise 0 */
    int64_t next_check_ns; /* when it is next measured against those limits */
    long peak_kb;          /* the most memory that any of its ended processes held */
};

/* A new process writes this, in shared memory, before it executes the program or exits. */
struct start_report {
    int sandbox_error, exec_error; /* errno values, or 0 */
    int64_t setup_ns;              /* the time that passed before exec */
};

/* Runs in the parent, after Ctrl-Z. It tells the supervisor, stops as the shell expects, and tells
 * the supervisor again when the user continues it. */
static void suspend_parent(pid_t supervisor)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    kill(supervisor, SIGTSTP);
    raise(SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &stop, NULL); /* This process stops here. */
    sigprocmask(SIG_BLOCK, &stop, NULL);
    kill(supervisor, SIGCONT);
}

/* Runs in the parent. It turns any interruption into a SIGTERM for the supervisor, and exits when
 * the supervisor does. */
static _Noreturn void wait_for_supervisor(pid_t pid, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(signals, NULL);
        if (number == SIGTSTP)
            suspend_parent(pid);
        else if (number > 0 && number != SIGCHLD && number != SIGCONT)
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
    const int awaited[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGTSTP, SIGCONT};
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        sigaddset(&signals, awaited[i]);
    if (signal(SIGHUP, SIG_DFL) == SIG_IGN) { /* nohup asked for SIGHUP to be ignored */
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
    /* With fixed addresses, a program that reads outside an array reads the same in every run, and
     * ThreadSanitizer can start on kernels that use many random bits. Some containers refuse. */
    personality((unsigned)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
    supervisor->output = must_alloc(MAX_OUTPUT_BYTES + 2, 1);
    return 0;
}

void supervisor_stop(struct supervisor *supervisor)
{
    free(supervisor->output);
    close(supervisor->signals);
    sigprocmask(SIG_SETMASK, &supervisor->mask, NULL);
}

/* Runs in the new process. It executes the program in a session of its own, with default signals.
 */
static _Noreturn void execute(const struct sandbox *sandbox, const struct launch *launch,
                              int output, int64_t start_ns, struct start_report *report)
{
    const char *name = launch->argv[0];
    const char *path = strchr(name, '/') ? name : g_find_program_in_path(name);
    errno = ENOENT;
    if (path && setsid() >= 0 && dup2(launch->input, STDIN_FILENO) >= 0 &&
        dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0 &&
        !(sandbox && (report->sandbox_error = sandbox_enter(sandbox, path, launch->readable)))) {
        for (int number = 1; number < NSIG; number++)
            signal(number, SIG_DFL);
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        setenv("TMPDIR", g_get_current_dir(), true);
        if (launch->prepare)
            launch->prepare(launch->context);
        report->setup_ns = now_ns() - start_ns;
        execv(path, launch->argv);
    }
    report->exec_error = errno;
    _exit(EXIT_FAILURE);
}

/* Reports why a program could not be started, if it could not. */
static int check_start(const char *name, const struct start_report *report)
{
    int error = report->exec_error;
    if (report->sandbox_error)
        return sandbox_fail(report->sandbox_error);
    if (!error)
        return 0;
    return fail(error == EAGAIN || error == ENOMEM ? EXIT_UNFINISHED : EXIT_USAGE,
                "cannot run %s: %s%s", name, strerror(error),
                strchr(name, '/') ? "" : "; a program in this folder needs ./ before it");
}

/* Reads what the pipe holds now, up to one byte more than the limit. */
static void read_output(struct running_program *program, char *output)
{
    while (program->pipe >= 0 && program->printed <= MAX_OUTPUT_BYTES) {
        ssize_t count =
            read(program->pipe, output + program->printed, MAX_OUTPUT_BYTES + 1 - program->printed);
        if (count < 0)
            return;
        program->printed += (size_t)count;
        if (count == 0) {
            close(program->pipe);
            program->pipe = -1;
        }
    }
}

/* Reaps the children that have ended. If the program itself is among them, it notes how the program
 * ended. Returns whether any child is still running. */
static bool reap(struct running_program *program, struct process_result *result)
{
    int status;
    pid_t pid;
    for (struct rusage usage; (pid = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
        program->peak_kb = MAX(program->peak_kb, usage.ru_maxrss);
        if (pid != program->pid)
            continue;
        *result = (struct process_result){
            .end = WIFEXITED(status) ? PROCESS_EXITED : PROCESS_SIGNALLED,
            .code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
            .ns = now_ns() - program->start_ns};
        program->pid = 0;
        int64_t grace_ends = WIFEXITED(status) ? deadline_after(GRACE_SECONDS) : now_ns();
        if (grace_ends < program->deadline_ns)
            program->deadline_ns = grace_ends;
    }
    return pid == 0;
}

/* Returns the parent of a process, or 0 if the process has gone. */
static pid_t parent_of(pid_t pid)
{
    char line[256] = "";
    FILE *file = fopen(phrase("/proc/%d/stat", pid).text, "re");
    if (!file)
        return 0;
    size_t length = fread(line, 1, sizeof line - 1, file);
    fclose(file);
    const char *name_end = memrchr(line, ')', length);
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

/* Sends a signal to every process below `ancestor`, whatever its process group or session. */
static void signal_descendants(pid_t ancestor, int signal)
{
    DIR *processes = opendir("/proc");
    for (struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && parent_of(pid) == ancestor) {
            kill(pid, signal);
            signal_descendants(pid, signal);
        }
    }
    if (processes)
        closedir(processes);
}

static uint32_t next_signal(const struct supervisor *supervisor)
{
    struct signalfd_siginfo signal;
    return read(supervisor->signals, &signal, sizeof signal) > 0 ? signal.ssi_signo : SIGCHLD;
}

/* Reads one signal and acts on it. After Ctrl-Z it keeps the program and its clock stopped until
 * the user continues. Returns false for an interruption. */
static bool handle_signal(const struct supervisor *supervisor, struct running_program *program)
{
    uint32_t signal = next_signal(supervisor);
    if (signal == SIGTSTP) {
        int64_t stopped_at_ns = now_ns();
        signal_descendants(getpid(), SIGSTOP);
        while (signal == SIGTSTP || signal == SIGCHLD)
            signal = next_signal(supervisor);
        signal_descendants(getpid(), SIGCONT);
        int64_t stopped_ns = now_ns() - stopped_at_ns;
        program->start_ns += stopped_ns;
        if (program->deadline_ns != INT64_MAX)
            program->deadline_ns += stopped_ns;
    }
    return signal == SIGCHLD || signal == SIGCONT;
}

/* Returns a limit that the program is past. It is measured at intervals, and once more at its end,
 * so that a program which is quick does not escape. */
static enum limit check_limits(struct running_program *program, bool running)
{
    if (!program->limited_group || (running && now_ns() < program->next_check_ns))
        return LIMIT_NONE;
    enum limit limit = limit_exceeded(running ? program->limited_group : 0, program->peak_kb);
    program->next_check_ns = deadline_after(LIMIT_CHECK_MS / 1e3);
    return limit;
}

/* Waits until the program and its children have ended, or must be stopped. Returns false if the
 * user interrupted the wait. */
static bool watch(const struct supervisor *supervisor, struct running_program *program,
                  struct process_result *result)
{
    for (;;) {
        bool running = reap(program, result);
        read_output(program, supervisor->output);
        int64_t left_ms = (program->deadline_ns - now_ns()) / 1000000;
        result->limit = check_limits(program, running);
        if (result->limit)
            result->end = PROCESS_OVER_LIMIT;
        else if (program->printed > MAX_OUTPUT_BYTES)
            result->end = PROCESS_TOO_MUCH_OUTPUT;
        else if (running && left_ms <= 0 && result->end == PROCESS_EXITED)
            result->end = PROCESS_LEFT_CHILDREN;
        if (result->limit || result->end == PROCESS_TOO_MUCH_OUTPUT || !running || left_ms <= 0)
            return true;

        struct pollfd files[] = {{.fd = supervisor->signals, .events = POLLIN},
                                 {.fd = program->pipe, .events = POLLIN}};
        if (poll(files, 2, (int)MIN(left_ms, LIMIT_CHECK_MS)) > 0 && files[0].revents &&
            !handle_signal(supervisor, program))
            return false;
    }
}

/* Kills each child of this process, and any process group that the child leads. Returns how many
 * children it killed. */
static int kill_children(void)
{
    int killed = 0;
    DIR *processes = opendir("/proc");
    for (struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        siginfo_t ignored;
        /* waitid succeeds only for a child, so no other process is killed. */
        if (pid > 0 && waitid(P_PID, (id_t)pid, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0) {
            kill(-pid, SIGKILL);
            killed += kill(pid, SIGKILL) == 0;
        }
    }
    if (processes)
        closedir(processes);
    return killed;
}

static void kill_descendants(const struct running_program *program)
{
    /* The group's ID cannot have been reused while any process is left in it. */
    bool any_left = waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (program->pid || (program->limited_group && any_left))
        kill(-MAX(program->pid, program->limited_group), SIGKILL);
    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) >= 0;)
        if (pid == 0 && (kill_children() == 0 || wait(NULL) < 0))
            return;
}

int supervisor_run(struct supervisor *supervisor, const struct launch *launch,
                   struct process_result *result)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0)
        return fail(EXIT_UNFINISHED, "cannot make a pipe: %s", strerror(errno));
    struct start_report *report = shared_alloc(sizeof *report);
    struct running_program program = {.pipe = ends[0],
                                      .start_ns = now_ns(),
                                      .deadline_ns = deadline_after(launch->seconds),
                                      .next_check_ns = deadline_after(LIMIT_CHECK_MS / 1e3)};
    program.pid = fork();
    if (program.pid == 0)
        execute(supervisor->sandbox, launch, ends[1], program.start_ns, report);
    if (program.pid < 0) {
        report->exec_error = errno;
        program.pid = 0;
    }
    program.limited_group = supervisor->sandbox ? program.pid : 0;
    close(ends[1]);

    *result = (struct process_result){.end = PROCESS_TIMED_OUT};
    bool finished = watch(supervisor, &program, result);
    kill_descendants(&program);
    if (program.pipe >= 0)
        close(program.pipe);
    for (size_t i = 0; i < program.printed; i++)
        if (!supervisor->output[i])
            supervisor->output[i] = ' ';
    supervisor->output[program.printed] = '\0';
    result->output = supervisor->output;
    result->input_used = lseek(launch->input, 0, SEEK_CUR);
    result->ns = MAX(result->ns - report->setup_ns, 0);
    int status =
        finished ? check_start(launch->argv[0], report) : fail(EXIT_UNFINISHED, "interrupted");
    shared_free(report, sizeof *report);
    return status;
}

int supervisor_call(struct supervisor *supervisor, void (*function)(void *), void *argument,
                    struct timeval cpu_time, bool *finished)
{
    struct running_program call = {.pipe = -1, .deadline_ns = INT64_MAX};
    call.pid = fork();
    if (call.pid < 0)
        return fail(EXIT_UNFINISHED, "cannot start a process: %s", strerror(errno));
    if (call.pid == 0) {
        /* When this timer runs out, its signal ends the process. */
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = cpu_time}, NULL);
        function(argument);
        _exit(EXIT_GOOD);
    }
    struct process_result result = {.end = PROCESS_TIMED_OUT};
    bool interrupted = !watch(supervisor, &call, &result);
    kill_descendants(&call);
    *finished = result.end == PROCESS_EXITED;
    return interrupted ? fail(EXIT_UNFINISHED, "interrupted") : 0;
}
