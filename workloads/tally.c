/* The `tally` workload compares eight ways for workers to share a counter. Each item checks one
 * unit of a grid, does the work of --grain, and adds its result to the counter. The function
 * `count` shows the eight ways side by side. The tally is a loop like any user's; see loop.h. */
#include "workloads/tally.h"

#include <errno.h>
#include <semaphore.h>
#include <stdalign.h>

#include "generator/fill.h"
#include "harness/runtime/grain.h"
#include "harness/runtime/work.h"
#include "libsudoku/check.h"
#include "support/clock.h"
#include "workloads/runners.h"

enum { SIZE = 9, UNITS = 3 * SIZE, ITEMS_PER_CLOCK_READ = 256, LONG_GRAIN_NS = 10000 };

/* The loop's parameters, in their order. */
enum { PARAM_SYNC, PARAM_GRAIN_STEPS, PARAM_ITEMS_PER_CLOCK_READ, PARAM_PROCESSES };

static const struct sudoku_shape shape = {SIZE, 3, 3};

struct padded_slot {
    alignas(LINE_PAIR) atomic_long count;
};

struct tally {
    enum sync sync;
    int items, workers;
    int items_per_clock_read; /* how many items a task does between two tests for the deadline */
    int64_t grain_steps, deadline;
    uint8_t cells[SIZE * SIZE];
    uint16_t unit_cells[UNITS * SIZE];
    struct padded_slot *padded; /* this array and `packed` each have a slot for every worker */
    atomic_long *packed;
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

/* Runs one range. It stops at the deadline, because a spin lock whose holder has lost its CPU can
 * make a run take hours. */
static void run(void *state, size_t range_first, size_t range_end, int worker)
{
    struct tally *tally = state;
    long local = 0;
    for (int first = (int)range_first, end = (int)range_end, next; first < end && !tally->timed_out;
         first = next) {
        next =
            end - first > tally->items_per_clock_read ? first + tally->items_per_clock_read : end;
        local += count_items(tally, first, next, worker);
        if (next < end && now_ns() > tally->deadline)
            tally->timed_out = true;
    }
    if (local)
        atomic_fetch_add_explicit(&tally->counter, local, memory_order_relaxed);
}

void tally_set_timeout(struct tally *tally, double seconds)
{
    tally->deadline = deadline_after(seconds);
}

static void finish(void *state)
{
    struct tally *tally = state;
    if (now_ns() > tally->deadline)
        tally->timed_out = true;
}

static void reset(void *state)
{
    struct tally *tally = state;
    tally->timed_out = false;
    tally->counter = tally->guarded = 0;
    for (int worker = 0; worker < tally->workers; worker++)
        tally->padded[worker].count = tally->packed[worker] = 0;
}

static long total_of(const struct tally *tally)
{
    long total = tally->counter + tally->guarded;
    for (int worker = 0; worker < tally->workers; worker++)
        total += tally->padded[worker].count + tally->packed[worker];
    return total;
}

/* Every unit is valid, so the total should equal the number of items. Under --sync=none a shortfall
 * is expected. */
static const char *verify(void *state)
{
    const struct tally *tally = state;
    long total = total_of(tally), least = tally->sync == SYNC_NONE ? 1 : tally->items;
    return tally->timed_out || (total >= least && total <= tally->items) ? NULL
                                                                         : "the total is wrong";
}

void tally_fill_sample(const struct tally *tally, struct sample *sample)
{
    if (tally->timed_out)
        sample->outcome = OUTCOME_TIMEOUT;
    else if (tally->sync == SYNC_NONE)
        sample->metrics[TALLY_LOST] = 1 - (double)total_of(tally) / tally->items;
}

/* `shared` says that the workers are processes. */
static int open_lock(struct tally *tally, bool shared)
{
    switch (tally->sync) {
    case SYNC_SPIN:
        return pthread_spin_init(&tally->spin,
                                 shared ? PTHREAD_PROCESS_SHARED : PTHREAD_PROCESS_PRIVATE);
    case SYNC_MUTEX:
        return mutex_init(&tally->mutex, shared);
    case SYNC_SEM:
        return sem_init(&tally->semaphore, shared, 1) == 0 ? 0 : errno;
    default:
        return 0;
    }
}

static int open_tally(const struct bench_loop_setup *setup, void **state)
{
    size_t workers = (size_t)setup->workers;
    struct tally *tally = *state = setup->alloc(setup, sizeof *tally);
    if (!tally || !(tally->padded = setup->alloc(setup, workers * sizeof *tally->padded)) ||
        !(tally->packed = setup->alloc(setup, workers * sizeof *tally->packed)))
        return ENOMEM;
    tally->sync = (enum sync)setup->params[PARAM_SYNC];
    tally->grain_steps = setup->params[PARAM_GRAIN_STEPS];
    tally->items_per_clock_read = (int)setup->params[PARAM_ITEMS_PER_CLOCK_READ];
    tally->items = (int)setup->items;
    tally->workers = setup->workers;
    tally_set_timeout(tally, 0);
    generate_grid(shape, &(struct sudoku_random){setup->seed}, tally->cells);
    sudoku_list_units(shape, tally->unit_cells);
    return open_lock(tally, setup->params[PARAM_PROCESSES]);
}

static void close_tally(void *state)
{
    struct tally *tally = state;
    if (tally->sync == SYNC_SPIN)
        pthread_spin_destroy(&tally->spin);
    else if (tally->sync == SYNC_MUTEX)
        pthread_mutex_destroy(&tally->mutex);
    else if (tally->sync == SYNC_SEM)
        sem_destroy(&tally->semaphore);
}

struct loop_code tally_code(const struct trial_setup *setup)
{
    const int *values = setup->asked->values;
    return (struct loop_code){
        .hooks = {.open = open_tally,
                  .reset = reset,
                  .run = run,
                  .finish = finish,
                  .verify = verify,
                  .close = close_tally},
        .params = {[PARAM_SYNC] = values[AXIS_SYNC],
                   [PARAM_GRAIN_STEPS] = grain_steps(setup),
                   [PARAM_ITEMS_PER_CLOCK_READ] =
                       values[AXIS_GRAIN] < LONG_GRAIN_NS ? ITEMS_PER_CLOCK_READ : 1,
                   [PARAM_PROCESSES] = setup->team->arena.shared}};
}
