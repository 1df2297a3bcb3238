/* The `tally` workload compares eight ways for workers to share a counter. Each item checks one
 * unit of a grid, does the work of --grain, and adds its result to the counter. The function
 * `count` shows the eight ways side by side. */
#include <errno.h>
#include <semaphore.h>

#include "generator/fill.h"
#include "harness/experiment/request.h"
#include "harness/runtime/grain.h"
#include "libsudoku/check.h"
#include "support/clock.h"
#include "workloads/axes.h"
#include "workloads/loop_probe.h"
#include "workloads/registry.h"
#include "workloads/tally.h"
#include "workloads/task_log.h"

enum { SIZE = 9, UNITS = 3 * SIZE, ITEMS_PER_CLOCK_READ = 256, LONG_GRAIN_NS = 10000 };

static const struct sudoku_shape shape = {SIZE, 3, 3};

struct padded_slot {
    alignas(LINE_PAIR) atomic_long count;
};

struct tally {
    struct work work;
    enum sync sync;
    int items;
    int items_per_clock_read; /* how many items a task does between two tests for the deadline */
    int64_t grain_steps, deadline;
    uint8_t cells[SIZE * SIZE];
    uint16_t unit_cells[UNITS * SIZE];
    struct padded_slot *padded; /* this array and `packed` each have a slot for every worker */
    atomic_long *packed;
    struct task_log log;
    const struct trial_setup *setup;
    atomic_bool timed_out;

    alignas(LINE_PAIR) atomic_long counter;
    long guarded;
    /* The lock that is in use shares a cache line with `guarded`, as it would in most programs. */
    union {
        pthread_spinlock_t spin;
        pthread_mutex_t mutex;
        sem_t semaphore;
    };
};

/* Does what `*slot += valid` does: a load, an addition and a store, with nothing to keep another
 * thread from coming in between. Relaxed atomics compile to the same instructions. They are used to
 * make the race well-defined in C, and to keep the compiler from holding the sum in a register. */
static inline void add_unguarded(atomic_long *slot, long valid)
{
    long seen = atomic_load_explicit(slot, memory_order_relaxed);
    atomic_store_explicit(slot, seen + valid, memory_order_relaxed);
}

__attribute__((always_inline)) static inline void count(struct tally *tally, enum sync sync,
                                                        int worker, long *local, long valid)
{
    switch (sync) {
    case SYNC_LOCAL: /* Nothing is shared until the task ends. */
        *local += valid;
        break;
    case SYNC_PADDED: /* No other worker touches this slot, or its cache line. */
        add_unguarded(&tally->padded[worker].count, valid);
        break;
    case SYNC_PACKED: /* No other worker touches this slot, but they all write its cache line. */
        add_unguarded(&tally->packed[worker], valid);
        break;
    case SYNC_ATOMIC: /* The processor does the load, the addition and the store as one step. */
        atomic_fetch_add_explicit(&tally->counter, valid, memory_order_relaxed);
        break;
    case SYNC_SPIN: /* A worker that finds the lock taken keeps its CPU, and tries again. */
        pthread_spin_lock(&tally->spin);
        tally->guarded += valid;
        pthread_spin_unlock(&tally->spin);
        break;
    case SYNC_MUTEX: /* A worker that finds the lock taken sleeps until the holder wakes it. */
        pthread_mutex_lock(&tally->mutex);
        tally->guarded += valid;
        pthread_mutex_unlock(&tally->mutex);
        break;
    case SYNC_SEM: /* A semaphore with one permit works as the mutex does. */
        while (sem_wait(&tally->semaphore) != 0)
            continue;
        tally->guarded += valid;
        sem_post(&tally->semaphore);
        break;
    case SYNC_NONE: /* This is a race: when two workers load the same count, one update is lost. */
        add_unguarded(&tally->counter, valid);
        break;
    }
}

__attribute__((always_inline)) static inline long
count_items_by(struct tally *tally, enum sync sync, int first, int end, int worker)
{
    const struct sudoku_grid grid = {.shape = shape, .cells = tally->cells};
    const int64_t grain_steps = tally->grain_steps;
    long local = 0;
    for (int item = first, unit = first % UNITS; item < end;
         item++, unit = unit + 1 < UNITS ? unit + 1 : 0) {
        bool valid = sudoku_unit_is_plainly_valid(&grid, tally->unit_cells + unit * SIZE);
        if (grain_steps)
            grain_burn(grain_steps, NULL);
        count(tally, sync, worker, &local, valid);
    }
    return local;
}

/* Counts a range of items, and returns the part of the count that is still local. The compiler
 * unrolls this loop, so each way of sharing gets its own copy of count_items_by, and no item pays
 * for the switch in `count`. */
static long count_items(struct tally *tally, int first, int end, int worker)
{
    long local = 0;
#pragma GCC unroll 8
    for (int sync = SYNC_LOCAL; sync <= SYNC_NONE; sync++)
        if (sync == (int)tally->sync)
            local = count_items_by(tally, (enum sync)sync, first, end, worker);
    return local;
}

/* Runs one task. It stops at the deadline, because a spin lock whose holder has lost its CPU can
 * make a run take hours. */
static int run_range(struct job *job, int task, int worker)
{
    struct tally *tally = (struct tally *)job;
    if (!task_log_add(&tally->log, task, worker))
        return 1;
    struct item_range range = work_range(job, tally->items, task);
    long local = 0;
    for (int first = range.first, end = range.end, next; first < end && !tally->timed_out;
         first = next) {
        next =
            end - first > tally->items_per_clock_read ? first + tally->items_per_clock_read : end;
        local += count_items(tally, first, next, worker);
        if (next < end && now_ns() > tally->deadline)
            tally->timed_out = true;
    }
    if (local)
        atomic_fetch_add_explicit(&tally->counter, local, memory_order_relaxed);
    return 1;
}

static int run(void *instance)
{
    struct tally *tally = instance;
    tally->deadline = deadline_after(tally->setup->timeout);
    int error = work_run(&tally->work);
    if (now_ns() > tally->deadline)
        tally->timed_out = true;
    return error;
}

static const struct metric lost_metric = {
    .column = "lost", .reduction = REDUCE_MEAN, .in_runs = true, .in_summary = true};

/* Returns the sum of all the counters, and resets them. */
static long take_total(struct tally *tally, int workers)
{
    long total = atomic_exchange(&tally->counter, 0) + tally->guarded;
    tally->guarded = 0;
    for (int worker = 0; worker < workers; worker++)
        total += atomic_exchange(&tally->padded[worker].count, 0) +
                 atomic_exchange(&tally->packed[worker], 0);
    return total;
}

/* Checks the total, and resets the counters. Every unit is valid, so the total should equal the
 * number of items. Under --sync=none a shortfall is expected, and is recorded as the share of
 * updates that were lost. */
static const char *verify(void *instance, struct sample *sample)
{
    struct tally *tally = instance;
    long total = take_total(tally, tally->log.workers);
    const char *fault = task_log_verify(&tally->log, tally->work.job.tasks, 1);
    if (atomic_exchange(&tally->timed_out, false))
        sample->outcome = OUTCOME_TIMEOUT;
    else if (tally->sync == SYNC_NONE && total > 0 && total <= tally->items)
        sample->metrics[0] = 1 - (double)total / tally->items;
    else if (!fault && total != tally->items)
        fault = "the total is wrong";
    return fault;
}

static int open_lock(struct tally *tally)
{
    bool shared = tally->work.arena.shared;
    switch (tally->sync) {
    case SYNC_SPIN:
        return pthread_spin_init(&tally->spin,
                                 shared ? PTHREAD_PROCESS_SHARED : PTHREAD_PROCESS_PRIVATE);
    case SYNC_MUTEX:
        return work_lock_init(&tally->work, &tally->mutex);
    case SYNC_SEM:
        return sem_init(&tally->semaphore, shared, 1) == 0 ? 0 : errno;
    default:
        return 0;
    }
}

static int open_instance(struct trial_setup *setup, void **instance)
{
    int items = case_get(setup->asked, &items_axis);
    struct tally *tally = *instance =
        work_new(setup->team, sizeof *tally, team_even_ranges(setup->team, items), run_range);
    if (!tally)
        return ENOMEM;
    tally->setup = setup;
    tally->sync = (enum sync)case_get(setup->asked, &sync_axis);
    tally->items = items;
    tally->items_per_clock_read =
        case_get(setup->asked, &grain_axis) < LONG_GRAIN_NS ? ITEMS_PER_CLOCK_READ : 1;
    tally->grain_steps = grain_steps(setup);
    generate_grid(shape, &(struct sudoku_random){setup->seed}, tally->cells);
    sudoku_list_units(shape, tally->unit_cells);

    struct work *work = &tally->work;
    tally->log = task_log_new(work);
    tally->padded = work_alloc(work, (size_t)tally->log.workers, sizeof *tally->padded);
    tally->packed = work_alloc(work, (size_t)tally->log.workers, sizeof *tally->packed);
    int error = work->arena.failed ? ENOMEM : open_lock(tally);
    if (error)
        work_free(work);
    return error;
}

static void close_instance(void *instance)
{
    struct tally *tally = instance;
    if (tally->sync == SYNC_SPIN)
        pthread_spin_destroy(&tally->spin);
    else if (tally->sync == SYNC_MUTEX)
        pthread_mutex_destroy(&tally->mutex);
    else if (tally->sync == SYNC_SEM)
        sem_destroy(&tally->semaphore);
    work_free(&tally->work);
}

/* The same tally as the hooks of a loop. Its parameters are the way of sharing, and the grain. */

static int loop_open(const struct bench_loop_setup *setup, void **state)
{
    size_t workers = (size_t)setup->workers;
    struct tally *tally = *state = setup->alloc(setup, sizeof *tally);
    if (!tally || !(tally->padded = setup->alloc(setup, workers * sizeof *tally->padded)) ||
        !(tally->packed = setup->alloc(setup, workers * sizeof *tally->packed)))
        return ENOMEM;
    tally->sync = (enum sync)setup->params[0];
    tally->grain_steps = setup->params[1];
    tally->items = (int)setup->items;
    tally->log.workers = setup->workers;
    generate_grid(shape, &(struct sudoku_random){setup->seed}, tally->cells);
    sudoku_list_units(shape, tally->unit_cells);
    return open_lock(tally);
}

static void loop_reset(void *state)
{
    take_total(state, ((struct tally *)state)->log.workers);
}

static void loop_run(void *state, size_t first, size_t end, int worker)
{
    struct tally *tally = state;
    long local = count_items(tally, (int)first, (int)end, worker);
    atomic_fetch_add_explicit(&tally->counter, local, memory_order_relaxed);
}

static const char *loop_verify(void *state)
{
    struct tally *tally = state;
    return take_total(tally, tally->log.workers) == tally->items ? NULL : "the total is wrong";
}

struct loop_code tally_as_loop(const struct trial_setup *setup)
{
    return (struct loop_code){
        .hooks = {.open = loop_open, .reset = loop_reset, .run = loop_run, .verify = loop_verify},
        .params = {case_get(setup->asked, &sync_axis), grain_steps(setup)}};
}

const struct axis sync_axis = {
    .option = "sync",
    .column = "sync",
    .help = "how the workers of tally share its counter (default local; none is a race)",
    .choices = (const char *const[]){[SYNC_LOCAL] = "local",
                                     [SYNC_PADDED] = "padded",
                                     [SYNC_PACKED] = "packed",
                                     [SYNC_ATOMIC] = "atomic",
                                     [SYNC_SPIN] = "spin",
                                     [SYNC_MUTEX] = "mutex",
                                     [SYNC_SEM] = "sem",
                                     [SYNC_NONE] = "none",
                                     NULL},
    .fallback = SYNC_LOCAL,
    .of_workers = true,
};

static int add_cases(struct expansion *expansion, struct bench_case *draft)
{
    if (!case_has(draft, &items_axis))
        case_set(draft, &items_axis, DEFAULT_TALLY_ITEMS);
    /* Every way of sharing is compared with seq under --sync=local, which is what a program without
     * threads would do. */
    struct bench_case baseline = *draft;
    case_set(&baseline, &sync_axis, SYNC_LOCAL);
    int status = expansion_add_baseline(expansion, &baseline, NULL);
    return status ? status : expansion_add(expansion, draft, NULL);
}

static struct needs needs(const struct bench_case *asked)
{
    int items = case_get(asked, &items_axis);
    return (struct needs){.tasks = item_tasks(items),
                          .added_ns = (double)items * case_get(asked, &grain_axis),
                          .time_limits = 1,
                          .racy = case_get(asked, &sync_axis) == SYNC_NONE};
}

static struct phrase note(const struct summary *summary)
{
    double lost = summary->of_runs[0];
    return isnan(lost) ? (struct phrase){""}
                       : phrase("%.*f%% of updates lost in the race",
                                lost > 0 && lost < 0.01 ? 2 : 0, 100 * lost);
}

const struct workload tally_workload = {
    .name = "tally",
    .axes = {&items_axis, &grain_axis, &sync_axis},
    .items = &items_axis,
    .metrics = {&lost_metric},
    .repeats = true,
    .add_cases = add_cases,
    .needs = needs,
    .open = open_instance,
    .run = run,
    .verify = verify,
    .close = close_instance,
    .note = note,
    .probe = &loop_probe,
};
