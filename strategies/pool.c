/* Pinned workers that live across runs, with the caller as worker 0.
 *
 * A hot run moves two cache lines between cores: `call` out and `done` back. Nothing else is
 * written, and neither counter is ever reset, since a reset would be a third trip.
 *
 * The caller writes `job` and the queues, and then advances `call`; each worker runs its tasks, and
 * then advances `done`. So the counters hand over all the plain data (see counter.c), and the
 * caller cannot start run r+1 until every worker has left run r.
 *
 * Under the dynamic schedule each worker empties its own range as a queue, and then steals from the
 * others' queues. Owner and thief take a task by the same atomic add, so each is taken once. */
#include <errno.h>
#include <stdalign.h>
#include <stdlib.h>

#include "strategies/counter.h"
#include "strategies/job.h"
#include "strategies/registry.h"
#include "strategies/spawner.h"

/* Several times what a sleep and a wake-up cost, so that a short pause does not pay for them. */
enum { SPIN_NS = 200000 };

struct worker {
    alignas(LINE_PAIR) atomic_int next; /* the head of this worker's queue */
    struct pool *pool;
    int worker;
    pthread_t thread;
};

struct pool {
    int workers; /* these three do not change once a run has started */
    bool steal;
    int64_t spin_ns;
    alignas(LINE_PAIR) struct counter call; /* runs started; advanced by the caller */
    struct job *job;                        /* written by the caller; NULL tells workers to leave */
    alignas(LINE_PAIR) struct counter done; /* shares finished; advanced by the other workers */
    alignas(LINE_PAIR) unsigned runs;       /* the caller's own copy of `call` */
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

/* The value of `done` once run number `run` is over. */
static unsigned all_done(const struct pool *pool, unsigned run)
{
    return run * (unsigned)(pool->workers - 1);
}

static void *worker_main(void *argument)
{
    struct worker *self = argument;
    struct pool *pool = self->pool;
    int worker = self->worker;
    for (unsigned run = 1;; run++) {
        counter_await(&pool->call, run, pool->spin_ns);
        if (!pool->job)
            return NULL;
        run_share(pool, pool->job, worker);
        counter_advance(&pool->done, all_done(pool, run));
    }
}

static void call_workers(struct pool *pool, struct job *job)
{
    pool->job = job;
    counter_advance(&pool->call, ++pool->runs);
}

static int pool_run(void *state, struct job *job)
{
    struct pool *pool = state;
    if (pool->steal)
        for (int worker = 0; worker < pool->workers; worker++)
            atomic_store_explicit(&pool->each[worker].next,
                                  range_start(job->tasks, pool->workers, worker),
                                  memory_order_relaxed); /* published by the call */
    call_workers(pool, job);
    run_share(pool, job, 0);
    counter_await(&pool->done, all_done(pool, pool->runs), pool->spin_ns);
    return 0;
}

static void pool_close(void *state)
{
    struct pool *pool = state;
    call_workers(pool, NULL);
    for (int worker = 1; worker < pool->workers; worker++)
        pthread_join(pool->each[worker].thread, NULL);
    free(pool);
}

/* With more workers than CPUs, spinning only delays the worker that is being waited for. */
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
    .strategy.version = STRATEGY_VERSION,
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
