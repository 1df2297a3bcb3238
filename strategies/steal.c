/* The strategy `steal` is a pool whose caller never waits for a worker that has taken no task. The
 * caller is worker 0, and can do a whole run alone. The other workers, called helpers, take part
 * only if they are awake and have a CPU in time.
 *
 * The caller cuts the tasks into a range for each worker, and stores each range in one 64-bit word,
 * as its next task and its end. A worker takes a chunk of tasks from the front of a range by
 * compare-and-swap. It empties its own range first, and then the others. A helper that finds no
 * more adds the number of its tasks to `helped`. The caller, once it finds no more, waits until
 * `helped` accounts for all that it did not run itself.
 *
 * Why each task runs once. A range only shrinks during a run, by one successful swap at a time, and
 * is empty when the run ends. A helper may stall between reading a word and swapping it, and find
 * the same value there in a later run. Then it has rightly taken that later run's tasks: it reads
 * `job` only after the swap, and keeps nothing from before.
 *
 * Why it is right under a weak memory model. The caller writes `job`, and all that the tasks will
 * read, before it stores the ranges with release. Every later write of a range in that run is a
 * read-modify-write, so a swap that acquires sees all those writes. The run cannot end while a
 * helper holds tasks that it has not reported, so nothing changes under it. It reports with a
 * release, which the caller's wait acquires (see counter.c): so the caller sees the tasks' writes,
 * and its next write of `job` follows the helper's last read. `runs` and `asleep` hand over no
 * data.
 *
 * Why helpers do not sleep through a long run. Waking them costs more than a short run does, so the
 * caller wakes them at once only if it expects a long one, and otherwise between chunks, when the
 * run has turned out long. The caller cannot do that while it is inside one long task, so worker 1
 * acts as a watchdog. While runs keep coming, it sleeps for only WATCH_NS at a time, and wakes the
 * rest if it finds tasks left. When no run has come for that long, it sets UNWATCHED and sleeps
 * with no time limit, and the next run wakes all the helpers at once. A sleeper sets its flag and
 * then reads `runs`; the caller raises `runs` and then reads the flags. All four are sequentially
 * consistent, so at least one of the two threads sees the other's write.
 *
 * Why closing cannot hang. `asleep` is also the futex word, and may return to a value that a helper
 * saw just before it slept, so a helper can miss a wake-up. That does no harm to a run: the ASLEEP
 * flag is then still set, and no run needs any helper. Closing does need every helper to wake, so
 * CLOSING is a flag in the same word, and is never cleared. */
#include <sched.h>
#include <stdalign.h>
#include <stdlib.h>

#include "strategies/counter.h"
#include "strategies/futex.h"
#include "strategies/job.h"
#include "strategies/registry.h"
#include "strategies/spawner.h"

enum {
    SPIN_NS = 200000, /* How long a helper spins after a run before it sleeps. */
    /* How long the watchdog sleeps. It wakes so seldom that it uses under a thousandth of a CPU. */
    WATCH_NS = 64000000,
    /* Helpers are woken if this much work is left, since waking one takes about as long. */
    WORTH_WAKING_NS = 20000,
    /* A run must have lasted this long before its speed is used to estimate the work that is
     * left. */
    MIN_TIMED_NS = 8000,
    /* Help that is briefer than this costs the caller more in cache misses than it saves. */
    WORTH_HELPING_NS = 600,
    /* The longest time for which a helper stays away after such brief help. */
    MAX_BACKOFF_NS = 8000,
    /* How long the caller spins when the helper that it waits for may need its CPU. */
    OVERSUBSCRIBED_SPIN_NS = 10000,
};

/* The flags in `asleep`. */
enum { ASLEEP = 1, UNWATCHED = 2, CLOSING = 4 };

struct worker {
    /* The end of the range is in the high 32 bits, and its next task in the low 32. */
    alignas(LINE_PAIR) _Atomic uint64_t range;
    alignas(LINE_PAIR) struct steal *pool;
    int number;
    pthread_t thread;
};

struct steal {
    int workers, started; /* The first four fields do not change once a run has started. */
    bool oversubscribed;  /* Whether there are more workers than CPUs. */
    int64_t spin_ns;
    /* Helpers set these flags before they sleep, and whoever wakes them clears them. */
    atomic_uint asleep;
    alignas(LINE_PAIR) atomic_uint runs; /* The caller adds one as it starts each run. */
    struct job *job;                     /* Only the caller writes this. */
    /* The number of tasks that helpers have finished, over all runs. */
    alignas(LINE_PAIR) struct counter helped;

    /* Only the caller uses the next four fields. `awaited` is the value that `helped` has at the
     * end of the latest run. */
    alignas(LINE_PAIR) unsigned awaited;
    /* If the last run was timed and proved short, these are its number of tasks, its function and
     * the time at which it ended. Otherwise short_run_tasks is 0. */
    int short_run_tasks;
    int (*short_run_function)(struct job *, int, int);
    int64_t short_run_end_ns;
    struct worker each[];
};

static void wake_helpers(struct steal *pool)
{
    if (pool->asleep & ASLEEP && atomic_fetch_and(&pool->asleep, CLOSING) & ASLEEP)
        futex_wake_all(&pool->asleep);
}

/* How far one worker has come through the ranges of a run. */
struct progress {
    int worker;
    int ranges_done, tasks_done;
};

/* Takes one chunk of tasks and runs it, or returns false if every range is empty. With
 * `wake_others`, it wakes the helpers before it runs the chunk. A worker's first chunk is one task.
 * Later chunks may double, up to a quarter of what the range has left, so that few tasks are ever
 * stuck behind a long one. */
static inline bool run_chunk(struct steal *pool, struct progress *progress, bool wake_others)
{
    for (; progress->ranges_done < pool->workers; progress->ranges_done++) {
        int owner = progress->worker + progress->ranges_done;
        _Atomic uint64_t *range =
            &pool->each[owner < pool->workers ? owner : owner - pool->workers].range;
        uint64_t seen = atomic_load_explicit(range, memory_order_relaxed);
        for (int first, left; (left = (int)(seen >> 32) - (first = (int)(uint32_t)seen)) > 0;) {
            int size = left / 4 < progress->tasks_done ? left / 4 : progress->tasks_done;
            size += size == 0;
            if (!atomic_compare_exchange_weak_explicit(range, &seen, seen + (uint64_t)size,
                                                       memory_order_acquire, memory_order_relaxed))
                continue;
            if (wake_others)
                wake_helpers(pool);
            struct job *job = pool->job;
            for (int task = first; task < first + size; task++)
                job->run(job, task, progress->worker);
            progress->tasks_done += size;
            return true;
        }
    }
    return false;
}

/* Runs tasks as a helper until none are left, and reports them to the caller. Returns whether it
 * got any. With `wake_others`, it wakes the other helpers as soon as it has taken its first
 * task. */
static bool help(struct steal *pool, int worker, bool wake_others)
{
    struct progress progress = {.worker = worker};
    while (run_chunk(pool, &progress, wake_others && progress.tasks_done == 0))
        continue;
    if (progress.tasks_done)
        counter_add(&pool->helped, (unsigned)progress.tasks_done);
    return progress.tasks_done > 0;
}

/* Spins until a new run starts, which is when `runs` is no longer `seen`. It does not read `runs`
 * before the time `not_before`. Returns false if no run starts within the pool's spinning time. */
static bool spin_for_run(struct steal *pool, unsigned seen, int64_t not_before, int64_t now)
{
    enum { SPINS_PER_CLOCK_READ = 32 };
    for (; now < not_before; now = spin_clock_ns())
        spin_pause();
    for (int64_t start = now; now - start < pool->spin_ns; now = spin_clock_ns()) {
        for (int i = 0; i < SPINS_PER_CLOCK_READ; i++) {
            if (atomic_load_explicit(&pool->runs, memory_order_acquire) != seen)
                return true;
            spin_pause();
        }
        if (pool->oversubscribed)
            sched_yield(); /* A worker that holds tasks may need this CPU. */
    }
    return false;
}

/* Sleeps until the helper is woken or the pool closes. Worker 1, the watchdog, also returns when it
 * has found an unfinished run and helped with it. */
static void sleep_for_run(struct steal *pool, int worker, unsigned seen)
{
    const struct timespec watch = {.tv_nsec = WATCH_NS};
    for (bool watching = worker == 1;;) {
        unsigned flags = ASLEEP | (worker == 1 && !watching ? UNWATCHED : 0);
        flags |= atomic_fetch_or(&pool->asleep, flags);
        if (pool->runs != seen || flags & CLOSING ||
            futex_wait(&pool->asleep, flags, watching ? &watch : NULL))
            return;
        unsigned runs = pool->runs;
        watching = runs != seen;
        seen = runs;
        if (watching && help(pool, worker, true))
            return;
    }
}

/* The main loop of a helper. While it keeps finding runs that are too short to share, it stays away
 * for longer each time, because even reading a range takes a cache line away from the caller. */
static void *worker_main(void *argument)
{
    const struct worker *self = argument;
    struct steal *pool = self->pool;
    for (int64_t backoff = 0;;) {
        unsigned seen = pool->runs;
        if (pool->asleep & CLOSING)
            return NULL;
        int64_t start = spin_clock_ns();
        bool helped = help(pool, self->number, !pool->oversubscribed);
        int64_t end = spin_clock_ns();
        backoff = helped && end - start > WORTH_HELPING_NS ? 0 : 2 * backoff + WORTH_HELPING_NS / 4;
        backoff = backoff < MAX_BACKOFF_NS ? backoff : MAX_BACKOFF_NS;
        if (!spin_for_run(pool, seen, end + backoff, end)) {
            sleep_for_run(pool, self->number, seen);
            backoff = 0;
        }
    }
}

/* Returns whether to wake the helpers at the start of this run. They are left asleep only if the
 * run looks like the last one, and that one was short. When runs follow each other closely they are
 * woken in any case, because they then stay awake for the next runs. */
static bool should_wake_at_once(const struct steal *pool, const struct job *job, int64_t now)
{
    return job->tasks <= 2 * pool->workers || (pool->asleep & UNWATCHED) ||
           job->run != pool->short_run_function || job->tasks != pool->short_run_tasks ||
           now - pool->short_run_end_ns < SPIN_NS;
}

/* Runs the caller's share of a run that starts with some helper asleep. It times the chunks, and
 * wakes the helpers once the work that is left looks long enough to repay that. */
static void run_with_sleepers(struct steal *pool, const struct job *job, struct progress *progress)
{
    int64_t start = spin_clock_ns();
    if (should_wake_at_once(pool, job, start)) {
        wake_helpers(pool);
        start = spin_clock_ns();
    }
    int64_t elapsed = 0;
    while (run_chunk(pool, progress, false)) {
        elapsed = spin_clock_ns() - start;
        if (elapsed > MIN_TIMED_NS &&
            elapsed / progress->tasks_done * (job->tasks - progress->tasks_done) > WORTH_WAKING_NS)
            wake_helpers(pool);
    }
    bool was_short = elapsed < MIN_TIMED_NS + WORTH_WAKING_NS && progress->tasks_done == job->tasks;
    pool->short_run_tasks = was_short ? job->tasks : 0;
    pool->short_run_function = job->run;
    pool->short_run_end_ns = start + elapsed;
}

static int steal_run(void *state, struct job *job)
{
    struct steal *pool = state;
    pool->job = job;
    for (int worker = 0, first = 0; worker < pool->workers; worker++) {
        int end = range_start(job->tasks, pool->workers, worker + 1);
        atomic_store_explicit(&pool->each[worker].range, (uint64_t)end << 32 | (uint64_t)first,
                              memory_order_release);
        first = end;
    }
    pool->runs++;
    struct progress progress = {.worker = 0};
    if (pool->asleep) {
        run_with_sleepers(pool, job, &progress);
    } else {
        pool->short_run_tasks = 0;
        while (run_chunk(pool, &progress, false))
            continue;
    }
    if (progress.tasks_done < job->tasks) {
        pool->awaited += (unsigned)(job->tasks - progress.tasks_done);
        counter_await(&pool->helped, pool->awaited,
                      pool->oversubscribed && pool->spin_ns == SPIN_NS ? OVERSUBSCRIBED_SPIN_NS
                                                                       : pool->spin_ns);
    }
    return 0;
}

static void steal_close(void *state)
{
    struct steal *pool = state;
    pool->asleep |= CLOSING;
    pool->runs++;
    futex_wake_all(&pool->asleep);
    for (int worker = 1; worker < pool->started; worker++)
        pthread_join(pool->each[worker].thread, NULL);
    free(pool);
}

static int start_helpers(struct steal *pool, const struct strategy_setup *setup)
{
    struct spawner spawner;
    int error = spawner_open(&spawner, setup);
    if (error)
        return error;
    while (!error && pool->started < pool->workers) {
        struct worker *worker = &pool->each[pool->started];
        error = spawner_start(&spawner, worker->number, &worker->thread, worker_main, worker);
        pool->started += !error;
    }
    spawner_close(&spawner);
    return error;
}

static int steal_open(struct strategy_setup *setup, void **state)
{
    struct steal *pool =
        aligned_alloc(LINE_PAIR, sizeof *pool + (size_t)setup->workers * sizeof *pool->each);
    if (!pool)
        return ENOMEM;
    *pool = (struct steal){.workers = setup->workers,
                           .started = 1,
                           .oversubscribed = setup->workers > setup->cpu_count,
                           .spin_ns = setup->wait == WAIT_SPIN    ? INT64_MAX
                                      : setup->wait == WAIT_SLEEP ? 0
                                                                  : SPIN_NS};
    for (int worker = 0; worker < setup->workers; worker++)
        pool->each[worker] = (struct worker){.pool = pool, .number = worker};
    int error = start_helpers(pool, setup);
    if (error) {
        steal_close(pool);
        return error;
    }
    setup->pin(setup, 0);
    *state = pool;
    return 0;
}

const struct strategy_entry steal_entry = {
    .strategy.version = STRATEGY_VERSION,
    .strategy.name = "steal",
    .strategy.summary =
        "--threads workers, made once, of which the caller awaits only those that help",
    .strategy.flags = STRATEGY_WAITS,
    .strategy.open = steal_open,
    .strategy.run = steal_run,
    .strategy.close = steal_close,
    .groups = GROUP_POOLS,
    .featured = true,
    .colour = 0xdc267f,
    .key = "work-stealing pool",
};
