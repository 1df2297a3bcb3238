/* The trial's process from start to end. It starts any busy processes, opens the strategy and the
 * workload, has sampling.c measure them, and then looks at what really took effect. */
#include "harness/trial/trial.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "harness/runtime/guard.h"
#include "harness/trial/cpu_time.h"
#include "harness/trial/sampling.h"
#include "strategies/registry.h"
#include "support/phrase.h"
#include "support/program.h"

/* For --busy: processes that only spin, and so stand for the other users of a shared server. */
struct busy_processes {
    int count;
    pid_t pids[MOST_BUSY];
};

/* Returns 0 or an errno value. The processes are in the trial's process group, so they pause
 * whenever it does, and die with it. */
static int start_busy_processes(struct busy_processes *busy, int count)
{
    while (busy->count < count) {
        pid_t pid = fork();
        if (pid < 0)
            return errno;
        if (pid > 0) {
            busy->pids[busy->count++] = pid;
            continue;
        }
        for (;;)
            __asm__ volatile("");
    }
    return 0;
}

static void confine_busy_processes(const struct busy_processes *busy,
                                   const struct trial_request *request)
{
    const struct placement *placement = request->placement;
    if (!request->busy_cpus || !placement || !placement->real)
        return;
    struct affinity measured = {0};
    for (int i = 0; i < request->busy_cpus && i < placement->cpu_count; i++)
        CPU_SET_S((size_t)placement->cpus[i], sizeof measured, measured.set);
    /* If the system refuses, it refuses to pin the workers too, and that is reported. */
    for (int i = 0; i < busy->count; i++)
        sched_setaffinity(busy->pids[i], sizeof measured, measured.set);
}

/* Waiting for the processes makes their CPU time count as ours, and not as other load. */
static void end_busy_processes(struct busy_processes *busy)
{
    for (int i = 0; i < busy->count; i++)
        kill(busy->pids[i], SIGKILL);
    while (busy->count > 0)
        waitpid(busy->pids[--busy->count], NULL, 0);
}

/* A task in which a worker checks that it is bound to its CPU. It then sleeps long enough for the
 * other workers to wake and take a task each. */
static int check_pinning(struct job *job, int task, int worker)
{
    enum { LINGER_US = 500 };
    const struct strategy_setup *setup = &((struct work *)job)->team->setup;
    (void)task;
    if (worker < 0 || !affinity_is_only(setup->cpus[worker % setup->cpu_count]))
        *setup->unpinned = true;
    usleep(LINGER_US);
    return 1;
}

static int list_library(struct dl_phdr_info *library, size_t size, void *out)
{
    (void)size;
    fprintf(out, "%s\n", library->dlpi_name);
    return 0;
}

/* Opens a stream that writes into zeroed `text`, and leaves its last byte as the terminator. */
static FILE *open_text(char *text, size_t room)
{
    FILE *out = fmemopen(text, room - 1, "w");
    if (!out)
        out_of_memory();
    return out;
}

static void gather_facts(struct trial_facts *facts, struct team *team,
                         const struct trial_request *request)
{
    if (team->setup.cpus) {
        struct work *work = work_for_each_worker(team, check_pinning);
        if (!work)
            out_of_memory();
        work_run(work);
        work_free(work);
    }
    facts->unpinned = *team->setup.unpinned;

    FILE *out = open_text(facts->libraries, sizeof facts->libraries);
    dl_iterate_phdr(list_library, out);
    fclose(out);

    const struct strategy_entry *entry = strategy_find(request->asked.strategy);
    if (entry && entry->describe) {
        out = open_text(facts->settings, sizeof facts->settings);
        entry->describe(out, module_open(request->module_fd), &team->setup);
        fclose(out);
    }
}

static int open_team(struct stopwatch *watch, const struct strategy *strategy)
{
    const struct trial_request *request = watch->request;
    const struct trial_case *asked = &request->asked;
    const struct team_options options = {
        .strategy = strategy,
        .threads = asked->values[AXIS_THREADS],
        .placement = request->placement,
        .schedule = (enum strategy_schedule)asked->values[AXIS_SCHEDULE],
        .wait = (enum strategy_wait)asked->values[AXIS_WAIT],
        .chunk = asked->values[AXIS_CHUNK],
        .stack_size = asked->needs.stack_size,
        .trace = request->traced ? trace_new() : NULL,
    };
    if ((request->traced && !options.trace) || (request->input_fd && !watch->setup.input))
        return ENOMEM;
    return guarded_team_open(&watch->team, &options, asked->needs.tasks);
}

static void measure(struct stopwatch *watch)
{
    struct trial_report *report = watch->report;
    struct team *team = &watch->team;
    report->finished = stopwatch_open_instances(watch, 1) && take_all_samples(watch);
    report->trial.metrics[METRIC_SETUP] = (double)team->open_ns;
    report->trial.metrics[METRIC_MEMORY] = peak_rss_kb();
    report->workers = team_ranges(team, team->tasks.most, 1);
    if (report->finished && watch->request->gathers_facts)
        gather_facts(&report->facts, team, watch->request);
    stopwatch_close_instances(watch);
}

static void carry_out(void *stopwatch)
{
    struct stopwatch *watch = stopwatch;
    const struct trial_request *request = watch->request;
    struct trial_report *report = watch->report;
    struct busy_processes busy = {0};
    struct strategy strategy;
    int error = start_busy_processes(&busy, request->asked.values[AXIS_BUSY]);
    confine_busy_processes(&busy, request);
    if (!error &&
        strategy_load_with(&strategy, request->asked.strategy, request->module_fd, report->fault,
                           sizeof report->fault) &&
        !(error = open_team(watch, &strategy))) {
        measure(watch);
        team_close(&watch->team);
    }
    if (error)
        stopwatch_fail(watch, error);
    end_busy_processes(&busy);
}

/* As much as Linux keeps free below a process's first stack, so that an overflow is a crash. */
enum { GUARD_BYTES = 1 << 20 };

/* glibc gives a new thread as much stack as `ulimit -s` says, but only 2 MB if that is unlimited.
 * LLVM's OpenMP runtime ignores glibc's default, so it is told the same size in its own way. */
static int raise_default_stack(size_t size)
{
    pthread_attr_t attributes;
    int error = pthread_getattr_default_np(&attributes);
    if (error)
        return error;
    size_t usual = 0;
    pthread_attr_getstacksize(&attributes, &usual);
    size = size > usual ? size : usual;
    error = pthread_attr_setstacksize(&attributes, size);
    if (!error)
        error = pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    if (!error && setenv("OMP_STACKSIZE", phrase("%zuK", size / 1024).text, 0) != 0)
        error = errno;
    return error;
}

/* The shell's `ulimit -s` also lowers the hard limit, so the main thread's own stack cannot be made
 * to grow. The thread moves to another stack instead. A second thread would not do, because the
 * trial would take it for a worker. glibc's makecontext can pass a pointer as an argument. */
static int call_on_new_stack(size_t size, void (*function)(void *), void *argument)
{
    char *memory = mmap(NULL, GUARD_BYTES + size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return errno;
    ucontext_t caller, callee;
    bool failed = mprotect(memory, GUARD_BYTES, PROT_NONE) != 0 || getcontext(&callee) != 0;
    if (!failed) {
        callee.uc_stack = (stack_t){.ss_sp = memory + GUARD_BYTES, .ss_size = size};
        callee.uc_link = &caller;
        makecontext(&callee, (void (*)(void))function, 1, argument);
        failed = swapcontext(&caller, &callee) != 0;
    }
    int error = failed ? errno : 0;
    munmap(memory, GUARD_BYTES + size);
    return error;
}

/* Calls function(argument) on the calling thread, with a stack of at least `size` bytes, whatever
 * `ulimit -s` says. Threads that libraries make from then on get as much, unless the user has set
 * OMP_STACKSIZE. Call this before any thread starts, and before an OpenMP runtime is loaded.
 * Returns 0, or an errno value if the function could not be called. */
static int call_with_stacks(size_t size, void (*function)(void *), void *argument)
{
    int error = size ? raise_default_stack(size) : 0;
    if (error)
        return error;
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < size)
        return call_on_new_stack(size, function, argument);
    function(argument);
    return 0;
}

int trial_main(const struct runner *const *runners)
{
    struct trial_report *report = memory_file_map(TRIAL_REPORT_FD, true);
    if (!report) {
        fputs("A trial is only for the benchmark itself to run.\n", stderr);
        return EXIT_USAGE;
    }
    /* Otherwise ps would show the number of the descriptor from which the trial was executed. */
    prctl(PR_SET_NAME, program_invocation_short_name);
    struct trial_request request = report->request;
    request.placement = request.placement ? &report->placement : NULL;
    const struct runner *runner = runners[request.asked.runner];
    struct stopwatch watch = {
        .report = report,
        .request = &request,
        .runner = request.probe ? runner->probe : runner,
        .inner = 1,
        .setup = {.asked = &request.asked,
                  .team = &watch.team,
                  .input = request.input_fd ? memory_file_map(request.input_fd, false) : NULL,
                  .seed = request.seed,
                  .probe = request.probe,
                  .steps_per_ns = request.steps_per_ns},
    };
    report->trial = trial_new(0, 1);
    int error = call_with_stacks(request.asked.needs.stack_size, carry_out, &watch);
    if (error)
        snprintf(report->fault, sizeof report->fault, "no room for a stack: %s", strerror(error));
    return EXIT_GOOD;
}
