/* The strategy `steal` runs jobs on libsteal, so what is measured here is what a program gets from
 * that library. libsteal/steal.c explains how the pool works. */
#include "libsteal/steal.h"

#include <errno.h>

#include "strategies/registry.h"
#include "strategies/spawner.h"

static int create_pinned_thread(void *spawner, int worker, pthread_t *thread,
                                void *(*start)(void *), void *argument)
{
    return spawner_start(spawner, worker, thread, start, argument);
}

static int open_pool(struct strategy_setup *setup, void **state)
{
    static const enum steal_wait waits[] = {[WAIT_AUTO] = STEAL_WAIT_AUTO,
                                            [WAIT_SPIN] = STEAL_WAIT_SPIN,
                                            [WAIT_SLEEP] = STEAL_WAIT_SLEEP};
    struct spawner spawner;
    int error = spawner_open(&spawner, setup);
    if (error)
        return error;
    const struct steal_options options = {.threads = setup->workers,
                                          .cpus = setup->cpu_count,
                                          .wait = waits[setup->wait],
                                          .create_thread = create_pinned_thread,
                                          .create_thread_context = &spawner};
    struct steal_pool *pool = steal_create_with(&options);
    error = errno;
    spawner_close(&spawner);
    if (!pool)
        return error;
    setup->pin(setup, 0);
    *state = pool;
    return 0;
}

static void run_tasks(void *context, size_t first, size_t end, int worker)
{
    struct job *job = context;
    for (size_t task = first; task < end; task++)
        job->run(job, (int)task, worker);
}

static int run_job(void *pool, struct job *job)
{
    steal_for(pool, (size_t)job->tasks, 0, run_tasks, job);
    return 0;
}

static int run_loop(void *pool, const struct strategy_loop *loop)
{
    steal_for(pool, loop->items, loop->chunk, loop->run, loop->context);
    return 0;
}

static void close_pool(void *pool)
{
    steal_destroy(pool);
}

const struct strategy_entry steal_entry = {
    .strategy.name = "steal",
    .strategy.summary = "--threads workers, made once; the caller awaits only those that help",
    .strategy.flags = STRATEGY_WAITS,
    .strategy.open = open_pool,
    .strategy.run = run_job,
    .strategy.run_loop = run_loop,
    .strategy.close = close_pool,
    .groups = GROUP_POOLS,
    .featured = true,
    .colour = 0xdc267f,
    .key = "libsteal",
};
