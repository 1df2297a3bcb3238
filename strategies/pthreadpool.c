/* The strategy `pthreadpool` runs jobs on Marat Dukhan's library of that name, as an outside
 * reference. The library always steals work, and its threads spin before they sleep. */
#include "strategies/registry.h"

#ifdef HAVE_PTHREADPOOL

#include <errno.h>
#include <pthread.h>
#include <pthreadpool.h>
#include <stdlib.h>
#include <time.h>

#include "strategies/handover.h"

enum { CREATE_TIMEOUT_S = 3 };

/* The number of the calling worker. The library does not tell a task which thread runs it, so each
 * thread stores its number here during `open`. */
static _Thread_local int this_worker;

struct numbering {
    const struct strategy_setup *setup;
    pthread_barrier_t barrier;
};

/* Gives the calling thread its worker number, and pins it. The barrier keeps a thread from taking a
 * second of these tasks, so every thread gets exactly one. */
static void number_and_pin(void *context, size_t worker)
{
    struct numbering *numbering = context;
    handover_take(numbering);
    this_worker = (int)worker;
    pthread_barrier_wait(&numbering->barrier);
    numbering->setup->pin(numbering->setup, this_worker);
    handover_give(numbering);
}

static void run_task(void *context, size_t task)
{
    struct job *job = context;
    handover_take(&job->tasks);
    job->run(job, (int)task, this_worker);
    handover_give(&job->run);
}

static int library_run(void *state, struct job *job)
{
    handover_give(&job->tasks);
    pthreadpool_parallelize_1d(state, run_task, job, (size_t)job->tasks, 0);
    handover_take(&job->run);
    return 0;
}

static void *create(void *setup)
{
    return pthreadpool_create((size_t)((const struct strategy_setup *)setup)->workers);
}

/* Creates the pool, or returns EAGAIN if that takes too long. pthreadpool_create ignores a failed
 * pthread_create, and waits for the missing thread for ever. So it is called on an extra thread,
 * which can be abandoned. */
static int create_with_timeout(struct strategy_setup *setup, void **pool)
{
    pthread_t creator;
    int error = pthread_create(&creator, NULL, create, setup);
    if (error)
        return error;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    /* Allow longer for many workers, since those that have started spin and delay the rest. */
    deadline.tv_sec += CREATE_TIMEOUT_S + setup->workers / 16;
    if (pthread_timedjoin_np(creator, pool, &deadline) != 0) {
        pthread_detach(creator);
        return EAGAIN;
    }
    return *pool ? 0 : ENOMEM;
}

static int library_open(struct strategy_setup *setup, void **state)
{
    struct numbering numbering = {.setup = setup};
    int error = pthread_barrier_init(&numbering.barrier, NULL, (unsigned)setup->workers);
    if (error)
        return error;
    error = create_with_timeout(setup, state);
    if (!error) {
        handover_give(&numbering);
        pthreadpool_parallelize_1d(*state, number_and_pin, &numbering, (size_t)setup->workers, 0);
        handover_take(&numbering);
    }
    pthread_barrier_destroy(&numbering.barrier);
    return error;
}

static void library_close(void *state)
{
    pthreadpool_destroy(state);
}

#endif

static const char *warning(const struct strategy_setup *setup, int number)
{
    return number == 0 && setup->workers > setup->cpu_count
               ? "pthreadpool's threads spin and never yield, so with more of them than CPUs each "
                 "run takes whole time slices, and with far more it can seem to hang. Lower "
                 "--threads."
               : NULL;
}

const struct strategy_entry pthreadpool_entry = {
    .strategy.name = "pthreadpool",
    .strategy.summary = "the pthreadpool library's --threads workers, made once",
#ifdef HAVE_PTHREADPOOL
    .strategy.open = library_open,
    .strategy.run = library_run,
    .strategy.close = library_close,
#endif
    .groups = GROUP_POOLS,
    .colour = 0x56b4e9,
    .key = "pthreadpool",
    .library = "libpthreadpool",
    .package = "libpthreadpool-dev",
    .warning = warning,
};
