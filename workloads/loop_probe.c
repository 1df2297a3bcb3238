/* Runs a loop with one thing changed, as enum probe_kind lists. harness/analyse/diagnose.c chooses
 * the probes, and reads their figures. The loop is a user's, or the built-in tally. */
#include <errno.h>
#include <signal.h>
#include <stdalign.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/runtime/work.h"
#include "support/clock.h"
#include "support/program.h"
#include "workloads/loop_state.h"
#include "workloads/runners.h"

/* What a worker process is told to do next. */
enum command { COMMAND_NONE, COMMAND_OPEN, COMMAND_RESET, COMMAND_RUN, COMMAND_FINISH };

/* These lie in shared memory. A worker writes its own figures, which are read between runs. */
struct probe_worker {
    alignas(LINE_PAIR) int64_t in_run_ns;
    long faults, sleeps;
    /* Only for a worker that is a process. The caller stores a command here, and the process sets
     * it back to COMMAND_NONE when it has carried it out. */
    atomic_int command;
    pid_t pid;
};

struct probe {
    struct work work;
    enum probe_kind kind;
    int items, worker_count;
    struct probe_worker *workers;
    struct arena arena;        /* holds `workers`, which processes share */
    struct loop_state *states; /* one for each worker under PROBE_STATE_EACH, and otherwise one */
    int state_count;           /* how many of those are open */
    int threads_before, own_threads;
    size_t run;
    int64_t in_finish_ns;
    bool is_clearing; /* whether the workers are to clear their ranges' outputs, and not run them */
};

/* Calls the loop's `run`, and adds to the worker's figures. */
static void run_range(void *work, size_t first, size_t end, int worker)
{
    struct probe *probe = work;
    if (probe->is_clearing) {
        for (int i = 0; i < probe->state_count; i++)
            loop_state_clear(&probe->states[i], first, end);
        return;
    }
    struct probe_worker *self = &probe->workers[worker];
    const struct loop_state *state = &probe->states[probe->kind == PROBE_STATE_EACH ? worker : 0];
    struct rusage before = {0}, after = {0};
    if (probe->worker_count == 1)
        getrusage(RUSAGE_THREAD, &before);
    int64_t start = now_ns();
    state->code.hooks.run(state->user, first, end,
                          probe->kind == PROBE_SLOTS_APART ? worker * SLOT_DISTANCE : worker);
    self->in_run_ns += now_ns() - start;
    if (probe->worker_count == 1)
        getrusage(RUSAGE_THREAD, &after);
    self->faults += after.ru_minflt - before.ru_minflt;
    self->sleeps += after.ru_nvcsw - before.ru_nvcsw;
}

/* Runs range number `part` of `parts` equal ones, as that worker. */
static void run_part(struct probe *probe, int part, int parts, int worker)
{
    int first = range_start(probe->items, parts, part);
    int end = range_start(probe->items, parts, part + 1);
    if (first < end)
        run_range(probe, (size_t)first, (size_t)end, worker);
}

static int open_state(struct probe *probe, struct trial_setup *setup, const struct loop_code *code)
{
    struct loop_state *state = &probe->states[probe->state_count];
    int slots = probe->worker_count * (probe->kind == PROBE_SLOTS_APART ? SLOT_DISTANCE : 1);
    *state = (struct loop_state){
        .setup = {.items = (size_t)probe->items, .workers = slots, .seed = setup->seed},
        .code = *code};
    int error = loop_state_open(state);
    if (error)
        snprintf(setup->why, sizeof setup->why, "%s", state->fault.text);
    probe->state_count += !error;
    return error;
}

/* The life of a worker process. It spins while it waits, as the workers of `pool` do. */
static _Noreturn void serve_commands(struct probe *probe, struct trial_setup *setup,
                                     const struct loop_code *code, int worker)
{
    setup->team->setup.pin(&setup->team->setup, worker);
    for (atomic_int *command = &probe->workers[worker].command;; *command = COMMAND_NONE) {
        while (*command == COMMAND_NONE)
            continue;
        if (*command == COMMAND_OPEN && open_state(probe, setup, code) != 0)
            _exit(EXIT_UNFINISHED);
        if (*command == COMMAND_RESET) {
            loop_state_clear(probe->states, 0, (size_t)probe->items);
            loop_state_reset(probe->states);
        }
        if (*command == COMMAND_RUN)
            run_part(probe, worker, probe->worker_count, worker);
        if (*command == COMMAND_FINISH)
            loop_state_finish(probe->states);
    }
}

static void command_processes(const struct probe *probe, enum command command)
{
    for (int worker = 1; worker < probe->worker_count && probe->workers[worker].pid; worker++)
        probe->workers[worker].command = (int)command;
}

/* Waits until the worker processes have carried out their commands. Returns 0, or ECHILD if one has
 * died. */
static int await_processes(const struct probe *probe)
{
    enum { SPINS_PER_CHECK = 1 << 20 };
    for (int worker = 1; worker < probe->worker_count && probe->workers[worker].pid; worker++)
        for (unsigned spins = 1; probe->workers[worker].command != COMMAND_NONE; spins++)
            if (spins % SPINS_PER_CHECK == 0 && waitpid(probe->workers[worker].pid, NULL, WNOHANG))
                return ECHILD;
    return 0;
}

/* The processes are made before any state is, so that they share no page with the caller. */
static int start_processes(struct probe *probe, struct trial_setup *setup,
                           const struct loop_code *code)
{
    for (int worker = 1; worker < probe->worker_count; worker++) {
        pid_t pid = fork();
        if (pid < 0)
            return errno;
        if (pid == 0)
            serve_commands(probe, setup, code, worker);
        probe->workers[worker].pid = pid;
    }
    command_processes(probe, COMMAND_OPEN);
    return 0;
}

static void close_probe(void *instance)
{
    struct probe *probe = instance;
    for (int worker = 1; worker < probe->worker_count && probe->workers[worker].pid; worker++) {
        if (waitpid(probe->workers[worker].pid, NULL, WNOHANG) == 0) {
            kill(probe->workers[worker].pid, SIGKILL);
            waitpid(probe->workers[worker].pid, NULL, 0);
        }
    }
    for (int i = 0; i < probe->state_count; i++)
        loop_state_close(&probe->states[i]);
    arena_free(probe->arena);
    work_free(&probe->work);
}

static int open_probe(struct trial_setup *setup, void **instance)
{
    int items = setup->asked->values[AXIS_ITEMS], threads_before = count_threads();
    struct loop_code code = {0};
    if (!loop_code_of_trial(&code, setup))
        return ENOEXEC;
    struct probe *probe = *instance = work_new_loop(setup->team, sizeof *probe, items, run_range);
    if (!probe)
        return ENOMEM;
    bool has_own_workers = setup->probe == PROBE_PROCESS_EACH || setup->probe == PROBE_ONE_THREAD;
    probe->kind = setup->probe;
    probe->items = items;
    probe->threads_before = threads_before;
    probe->worker_count =
        has_own_workers ? setup->asked->values[AXIS_THREADS] : setup->team->setup.workers;
    probe->arena.shared = true;
    probe->workers =
        arena_alloc(&probe->arena, (size_t)probe->worker_count, sizeof *probe->workers);
    int states = probe->kind == PROBE_STATE_EACH ? probe->worker_count : 1;
    probe->states = work_alloc(&probe->work, (size_t)states, sizeof *probe->states);
    if (!probe->workers || !probe->states)
        out_of_memory();

    int error = probe->kind == PROBE_PROCESS_EACH ? start_processes(probe, setup, &code) : 0;
    while (!error && probe->state_count < states)
        error = open_state(probe, setup, &code);
    error = error ? error : await_processes(probe);
    if (error)
        close_probe(probe);
    return error;
}

static void load(void *instance, size_t run)
{
    struct probe *probe = instance;
    probe->run = run;
    command_processes(probe, COMMAND_RESET);
    /* The workers clear the outputs, or each run would pay to move them from the caller's cache. */
    probe->is_clearing = true;
    if (probe->states->outputs)
        work_run_loop(&probe->work);
    probe->is_clearing = false;
    for (int i = 0; i < probe->state_count; i++)
        loop_state_reset(&probe->states[i]);
    await_processes(probe); /* If a worker has failed, `run` finds that too. */
}

/* Deals ranges to the workers as a schedule might, but runs them one after another. Each run cuts
 * the items differently, and every other one goes backwards, since a single order might happen to
 * give the right answer. */
static void play_all_workers(struct probe *probe)
{
    int parts = probe->worker_count << (probe->run / 2 % 8);
    for (int i = 0; i < parts; i++) {
        int part = probe->run % 2 ? parts - 1 - i : i;
        run_part(probe, part, parts, part % probe->worker_count);
    }
}

static int run(void *instance)
{
    struct probe *probe = instance;
    int error = 0;
    if (probe->kind == PROBE_COUNT_THREADS) {
        probe->own_threads = loop_state_count_own_threads(probe->states, probe->threads_before);
    } else if (probe->kind == PROBE_ONE_THREAD) {
        play_all_workers(probe);
    } else if (probe->kind == PROBE_PROCESS_EACH) {
        command_processes(probe, COMMAND_RUN);
        run_part(probe, 0, probe->worker_count, 0);
        error = await_processes(probe);
    } else {
        error = work_run_loop(&probe->work);
    }
    int64_t start = now_ns();
    loop_state_finish(probe->states);
    probe->in_finish_ns = now_ns() - start;
    return error;
}

/* Where each worker has its own state, no state has the whole answer, so none can be verified. The
 * other probes are verified if the loop has a `verify`, or if finding a wrong answer is the point.
 */
static const char *verify(void *instance, struct sample *sample)
{
    struct probe *probe = instance;
    command_processes(probe, COMMAND_FINISH);
    for (int i = 1; i < probe->state_count; i++)
        loop_state_finish(&probe->states[i]);
    await_processes(probe);
    sample->metrics[PROBE_IN_RUN_NS] = 0;
    sample->metrics[PROBE_FAULTS] = (double)probe->workers->faults;
    sample->metrics[PROBE_SLEEPS] = (double)probe->workers->sleeps;
    for (struct probe_worker *each = probe->workers; each < probe->workers + probe->worker_count;
         each++) {
        sample->metrics[PROBE_IN_RUN_NS] += (double)each->in_run_ns;
        each->in_run_ns = each->faults = each->sleeps = 0;
    }
    if (probe->worker_count > 1)
        sample->metrics[PROBE_IN_FINISH_NS] = (double)probe->in_finish_ns;
    if (probe->kind == PROBE_COUNT_THREADS)
        sample->metrics[PROBE_OWN_THREADS] = probe->own_threads;
    bool has_whole_answer = probe->kind == PROBE_AS_IS || probe->kind == PROBE_SLOTS_APART;
    bool verifies =
        probe->kind == PROBE_ONE_THREAD || (has_whole_answer && probe->states->code.hooks.verify);
    return verifies ? loop_state_verify(probe->states) : NULL;
}

const struct runner probe_runner = {
    .open = open_probe,
    .load = load,
    .run = run,
    .verify = verify,
    .close = close_probe,
};
