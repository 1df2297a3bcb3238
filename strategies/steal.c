/* A pool whose caller never waits for a worker that has taken no task. The caller is worker 0, and
 * can do a whole run alone; the others only help, if they are awake and have a CPU in time.
 *
 * The caller cuts the tasks into a range for each worker, and stores each range, its next task and
 * its end, in one word. Anyone takes a chunk from the front of any range by compare-and-swap,
 * starting with their own. A helper that finds no more adds the number of its tasks to `helped`.
 * The caller, once it finds no more, waits until `helped` accounts for all that it did not run
 * itself.
 *
 * Why each task runs once. A range only shrinks during a run, by one successful swap at a time, and
 * is empty when the run ends. A helper may stall between reading a word and swapping it, and find
 * the same value there in a later run. Then it has rightly taken that later run's tasks: it reads
 * `job` only after the swap, and keeps nothing from before.
 *
 * Why it is right under a weak memory model. The caller writes `job`, and all that the tasks will
 * read, before it stores the ranges with release. Every later write of a range in that run is a
 * read-modify-write, so a swap that acquires sees all that. The run cannot end while a helper holds
 * tasks that it has not reported, so nothing changes under it. It reports with a release, which the
 * caller's wait acquires (see counter.c): so the caller sees the tasks' writes, and its next write
 * of `job` follows the helper's last read. `runs` and `asleep` hand over no data.
 *
 * Why helpers do not sleep through a long run. Waking them costs more than a short run does, so the
 * caller wakes them at once only if it expects a long one, and else between chunks, when the run
 * has turned out long. Should it be stuck in a long task by then, worker 1 finds the run: that one
 * sleeps only WATCH_NS at a time while runs keep coming, and wakes the rest. When none has come for
 * so long, it sets UNWATCHED and sleeps for good, and the next run wakes all at once. A sleeper
 * sets its flag and then reads `runs`; the caller raises `runs` and then reads the flags. All four
 * are sequentially consistent, so one of the two sees the other.
 *
 * Why it always closes. `asleep` is also the futex, and may come back to a value that a sleeper
 * saw, so a sleeper can miss a wake-up. It is then still flagged, and no run depends on it. Closing
 * does, so CLOSING is a flag of the same word, and is never cleared. */
#include <sched.h>
#include <stdalign.h>
#include <stdlib.h>

#include "strategies/counter.h"
#include "strategies/futex.h"
#include "strategies/job.h"
#include "strategies/registry.h"
#include "strategies/spawner.h"

enum {
    SPIN_NS = 200000,        /* after a run, before a helper sleeps */
    WATCH_NS = 64000000,     /* so seldom that watching costs under a thousandth of a CPU */
    WORTH_WAKING_NS = 20000, /* of work that is left; waking a helper takes about as long */
    LEAST_TIMED_NS = 8000,   /* a run must have lasted this long before its pace means anything */
    WORTH_HELPING_NS = 600, /* a shorter visit cost the caller more in cache misses than it saved */
    MOST_BACKOFF_NS = 8000, /* for which a helper stays away from such runs */
    CROWDED_SPIN_NS = 10000, /* for the caller, when the helper that it awaits may need its CPU */
};

/* The flags in `asleep`. */
enum { ASLEEP = 1, UNWATCHED = 2, CLOSING = 4 };

struct worker {
    alignas(LINE_PAIR) _Atomic uint64_t range; /* the end above, and the next task below */
    alignas(LINE_PAIR) struct steal *pool;
    int number;
    pthread_t thread;
};

struct steal {
    int workers, started; /* these four do not change once a run has started */
    bool crowded;         /* there are more workers than CPUs */
    int64_t spin_ns;
    atomic_uint asleep;                  /* flags; sleepers set them, and a waker clears them */
    alignas(LINE_PAIR) atomic_uint runs; /* started so far; raised by the caller */
    struct job *job;                     /* written by the caller */
    alignas(LINE_PAIR) struct counter helped; /* tasks that helpers have finished, in all runs */

    /* The rest is the caller's own. */
    alignas(LINE_PAIR) unsigned awaited; /* what `helped` comes to by the end of the last run */
    int quick_tasks;                     /* of the last run, if it was timed and short; else 0 */
    int (*quick_run)(struct job *, int, int); /* what that run called */
    int64_t quick_ns;                         /* and when it ended */
    struct worker each[];
};

static void wake_helpers(struct steal *pool)
{
    if (pool->asleep & ASLEEP && atomic_fetch_and(&pool->asleep, CLOSING) & ASLEEP)
        futex_wake_all(&pool->asleep);
}

/* One worker's way through the ranges of a run. */
struct visit {
    int worker;
    int ranges_done, tasks_done;
};

/* Runs one chunk, or returns false if no range has any. Chunks start at one task and may double, up
 * to a quarter of what the range has left, so that few tasks are ever stuck behind a long one. */
static inline bool run_chunk(struct steal *pool, struct visit *visit, bool wakes)
{
    for (; visit->ranges_done < pool->workers; visit->ranges_done++) {
        int owner = visit->worker + visit->ranges_done;
        _Atomic uint64_t *range =
            &pool->each[owner < pool->workers ? owner : owner - pool->workers].range;
        uint64_t seen = atomic_load_explicit(range, memory_order_relaxed);
        for (int first, left; (left = (int)(seen >> 32) - (first = (int)(uint32_t)seen)) > 0;) {
            int size = left / 4 < visit->tasks_done ? left / 4 : visit->tasks_done;
            size += size == 0;
            if (!atomic_compare_exchange_weak_explicit(range, &seen, seen + (uint64_t)size,
                                                       memory_order_acquire, memory_order_relaxed))
                continue;
            if (wakes)
                wake_helpers(pool);
            struct job *job = pool->job;
            for (int task = first; task < first + size; task++)
                job->run(job, task, visit->worker);
            visit->tasks_done += size;
            return true;
        }
    }
    return false;
}

/* Returns whether it got any task. If so, and it `wakes`, it first woke the other helpers. */
static bool help(struct steal *pool, int worker, bool wakes)
{
    struct visit visit = {.worker = worker};
    while (run_chunk(pool, &visit, wakes && visit.tasks_done == 0))
        continue;
    if (visit.tasks_done)
        counter_add(&pool->helped, (unsigned)visit.tasks_done);
    return visit.tasks_done > 0;
}

/* Spins until `runs` is no longer `seen`, but does not look at it before `not_before`. */
static bool spin_for_run(struct steal *pool, unsigned seen, int64_t not_before, int64_t now)
{
    enum { SPINS_PER_LOOK = 32 };
    for (; now < not_before; now = spin_clock_ns())
        spin_pause();
    for (int64_t start = now; now - start < pool->spin_ns; now = spin_clock_ns()) {
        for (int i = 0; i < SPINS_PER_LOOK; i++) {
            if (atomic_load_explicit(&pool->runs, memory_order_acquire) != seen)
                return true;
            spin_pause();
        }
        if (pool->crowded)
            sched_yield(); /* a worker with tasks in hand may need this CPU */
    }
    return false;
}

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

/* A helper that keeps coming to runs too short to share stays away for longer each time, since even
 * a look takes a cache line from the caller. */
static void *worker_main(void *argument)
{
    const struct worker *self = argument;
    struct steal *pool = self->pool;
    for (int64_t backoff = 0;;) {
        unsigned seen = pool->runs;
        if (pool->asleep & CLOSING)
            return NULL;
        int64_t start = spin_clock_ns();
        bool helped = help(pool, self->number, !pool->crowded);
        int64_t end = spin_clock_ns();
        backoff = helped && end - start > WORTH_HELPING_NS ? 0 : 2 * backoff + WORTH_HELPING_NS / 4;
        backoff = backoff < MOST_BACKOFF_NS ? backoff : MOST_BACKOFF_NS;
        if (!spin_for_run(pool, seen, end + backoff, end)) {
            sleep_for_run(pool, self->number, seen);
            backoff = 0;
        }
    }
}

/* A run is expected to be short only if it looks like the last, which was. Runs that come often are
 * worth helpers in any case, since those then stay awake. */
static bool wakes_at_once(const struct steal *pool, const struct job *job, int64_t now)
{
    return job->tasks <= 2 * pool->workers || (pool->asleep & UNWATCHED) ||
           job->run != pool->quick_run || job->tasks != pool->quick_tasks ||
           now - pool->quick_ns < SPIN_NS;
}

/* The caller's share of a run that found some helper asleep. */
static void run_with_sleepers(struct steal *pool, const struct job *job, struct visit *visit)
{
    int64_t start = spin_clock_ns();
    if (wakes_at_once(pool, job, start)) {
        wake_helpers(pool);
        start = spin_clock_ns();
    }
    int64_t took = 0;
    while (run_chunk(pool, visit, false)) {
        took = spin_clock_ns() - start;
        if (took > LEAST_TIMED_NS &&
            took / visit->tasks_done * (job->tasks - visit->tasks_done) > WORTH_WAKING_NS)
            wake_helpers(pool);
    }
    bool quick = took < LEAST_TIMED_NS + WORTH_WAKING_NS && visit->tasks_done == job->tasks;
    pool->quick_tasks = quick ? job->tasks : 0;
    pool->quick_run = job->run;
    pool->quick_ns = start + took;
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
    struct visit visit = {.worker = 0};
    if (pool->asleep) {
        run_with_sleepers(pool, job, &visit);
    } else {
        pool->quick_tasks = 0;
        while (run_chunk(pool, &visit, false))
            continue;
    }
    if (visit.tasks_done < job->tasks) {
        pool->awaited += (unsigned)(job->tasks - visit.tasks_done);
        counter_await(&pool->helped, pool->awaited,
                      pool->crowded && pool->spin_ns == SPIN_NS ? CROWDED_SPIN_NS : pool->spin_ns);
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
                           .crowded = setup->workers > setup->cpu_count,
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
