/* The strategy `pool` keeps pinned workers alive between runs. The caller is worker 0.
 *
 * The caller writes `job` and the queues, and then advances the counter `started`. Each worker runs
 * its tasks, and then advances the counter `done`. So the counters publish all the non-atomic data
 * (see counter.c), and the caller cannot start a run until every worker has left the one before.
 *
 * While the workers are spinning, a run moves only two cache lines between cores: `started` to the
 * workers, and `done` back. Neither counter is ever reset, since that would move a line a third
 * time.
 *
 * Under the dynamic schedule each worker treats its own range of tasks as a queue. When that is
 * empty, it steals from the others' queues. The owner and the thieves take tasks by the same atomic
 * add, so each task is taken once. */
#include <errno.h>
#include <stdalign.h>
#include <stdlib.h>

#include "strategies/counter.h"
#include "strategies/job.h"
#include "strategies/registry.h"
#include "strategies/spawner.h"

/* How long an idle worker spins before it sleeps. This is several times the cost of a sleep and a
 * wake-up, so that a short pause between runs does not incur that cost. */
enum { SPIN_NS = 200000 };

struct worker {
    alignas(LINE_PAIR) atomic_int next; /* The next task in this worker's queue. */
    struct pool *pool;
    int worker;
    pthread_t thread;
};

struct pool {
    int workers; /* The first three fields do not change once a run has started. */
    bool steal;
    int64_t spin_ns;
    alignas(LINE_PAIR) struct counter started; /* The caller advances this to start a run. */
    struct job *job; /* The caller writes this. NULL tells the workers to exit. */
    /* Each of the other workers advances this when it has finished its share of a run. */
    alignas(LINE_PAIR) struct counter done;
    alignas(LINE_PAIR) unsigned runs; /* The caller's private copy of `started`. */
    struct worker each[];
};

_Static_assert(sizeof(struct worker) == LINE_PAIR, "workers must not share a cache line");

static void run_share(struct pool *pool, struct job *job, int worker)
{
    job_note(job, worker, JOB_ADMITTED);
    if (!pool->steal) {
        job_run_range(job, worker, pool->workers);
        return;
    }
    for (int i = 0; i < pool->workers; i++) {
        int owner = (worker + i) % pool->workers;
        job_run_queue(job, worker, &pool->each[owner].next,
                      range_start(job->tasks, pool->workers, owner + 1));
    }
}

/* Returns the value that `done` has once run number `run` is over. */
static unsigned done_after_run(const struct pool *pool, unsigned run)
{
    return run * (unsigned)(pool->workers - 1);
}

static void *worker_main(void *argument)
{
    struct worker *self = argument;
    struct pool *pool = self->pool;
    int worker = self->worker;
    for (unsigned run = 1;; run++) {
        counter_await(&pool->started, run, pool->spin_ns);
        if (!pool->job)
            return NULL;
        run_share(pool, pool->job, worker);
        counter_advance(&pool->done, done_after_run(pool, run));
    }
}

static void start_run(struct pool *pool, struct job *job)
{
    pool->job = job;
    counter_advance(&pool->started, ++pool->runs);
}

static int pool_run(void *state, struct job *job)
{
    struct pool *pool = state;
    if (pool->steal)
        for (int worker = 0; worker < pool->workers; worker++)
            atomic_store_explicit(&pool->each[worker].next,
                                  range_start(job->tasks, pool->workers, worker),
                                  memory_order_relaxed); /* start_run publishes it. */
    start_run(pool, job);
    run_share(pool, job, 0);
    counter_await(&pool->done, done_after_run(pool, pool->runs), pool->spin_ns);
    return 0;
}

static void pool_close(void *state)
{
    struct pool *pool = state;
    start_run(pool, NULL);
    for (int worker = 1; worker < pool->workers; worker++)
        pthread_join(pool->each[worker].thread, NULL);
    free(pool);
}

/* Returns how long a worker spins before it sleeps. By default it does not spin at all when there
 * are more workers than CPUs, because that only delays the worker that it is waiting for. */
static int64_t spin_time(const struct strategy_setup *setup)
{
    if (setup->wait == WAIT_SPIN)
        return INT64_MAX;
    return setup->wait == WAIT_SLEEP || setup->workers > setup->cpu_count ? 0 : SPIN_NS;
}

static int start_workers(struct pool *pool, const struct strategy_setup *setup)
{
    struct spawner spawner;
    int error = spawner_open(&spawner, setup);
    if (error)
        return error;
    while (!error && pool->workers < setup->workers) {
        struct worker *self = &pool->each[pool->workers];
        *self = (struct worker){.pool = pool, .worker = pool->workers};
        error = spawner_start(&spawner, self->worker, &self->thread, worker_main, self);
        pool->workers += !error;
    }
    spawner_close(&spawner);
    return error;
}

static int pool_open(struct strategy_setup *setup, void **state)
{
    struct pool *pool =
        aligned_alloc(LINE_PAIR, sizeof *pool + (size_t)setup->workers * sizeof *pool->each);
    if (!pool)
        return ENOMEM;
    *pool = (struct pool){
        .workers = 1, .steal = setup->schedule == SCHEDULE_DYNAMIC, .spin_ns = spin_time(setup)};
    int error = start_workers(pool, setup);
    if (error) {
        pool_close(pool);
        return error;
    }
    setup->pin(setup, 0);
    *state = pool;
    return 0;
}

const struct strategy_entry pool_entry = {
    .strategy.name = "pool",
    .strategy.summary = "--threads pinned workers, made once, that spin and then sleep",
    .strategy.flags = STRATEGY_SCHEDULES | STRATEGY_WAITS,
    .strategy.open = pool_open,
    .strategy.run = pool_run,
    .strategy.close = pool_close,
    .groups = GROUP_POOLS,
    .featured = true,
    .colour = 0x009e73,
    .key = "spinning pool",
};
