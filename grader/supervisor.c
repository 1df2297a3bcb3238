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
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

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

/* Starts the program in a session of its own, with default signals. Returns 0 or an errno value. */
static int spawn(char *const *argv, int input, int output, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    if (posix_spawn_file_actions_init(&actions) || posix_spawnattr_init(&attributes) ||
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ||
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO) ||
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO))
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
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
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

/* Waits until the program and its children have ended, or must be stopped. Returns false if the
 * user interrupted the wait. */
static bool watch(const struct supervisor *supervisor, struct running_program *program,
                  struct process_result *result)
{
    for (;;) {
        bool running = reap(program, result);
        read_output(program, supervisor->output);
        int64_t left_ms = (program->deadline_ns - now_ns()) / 1000000;
        if (program->printed > MAX_OUTPUT_BYTES)
            result->end = PROCESS_TOO_MUCH_OUTPUT;
        else if (running && left_ms <= 0 && result->end == PROCESS_EXITED)
            result->end = PROCESS_LEFT_CHILDREN;
        if (result->end == PROCESS_TOO_MUCH_OUTPUT || !running || left_ms <= 0)
            return true;

        struct pollfd files[] = {{.fd = supervisor->signals, .events = POLLIN},
                                 {.fd = program->pipe, .events = POLLIN}};
        if (poll(files, 2, left_ms < INT32_MAX ? (int)left_ms : INT32_MAX) > 0 &&
            files[0].revents && !handle_signal(supervisor, program))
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
    if (program->pid)
        kill(-program->pid, SIGKILL);
    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) >= 0;)
        if (pid == 0 && (kill_children() == 0 || wait(NULL) < 0))
            return;
}

int supervisor_run(struct supervisor *supervisor, char *const *argv, int input, double seconds,
                   struct process_result *result)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0)
        return fail(EXIT_UNFINISHED, "cannot make a pipe: %s", strerror(errno));
    struct running_program program = {
        .pipe = ends[0], .start_ns = now_ns(), .deadline_ns = deadline_after(seconds)};
    int error = spawn(argv, input, ends[1], &program.pid);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return fail(error == EAGAIN || error == ENOMEM ? EXIT_UNFINISHED : EXIT_USAGE,
                    "cannot run %s: %s%s", argv[0], strerror(error),
                    strchr(argv[0], '/') ? "" : "; a program in this folder needs ./ before it");
    }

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
    result->input_used = lseek(input, 0, SEEK_CUR);
    return finished ? 0 : fail(EXIT_UNFINISHED, "interrupted");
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
