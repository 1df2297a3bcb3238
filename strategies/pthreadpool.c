/* Marat Dukhan's pthreadpool, as an outside reference. It always steals, and spins before it
 * sleeps. */
#include "strategies/registry.h"

#ifdef HAVE_PTHREADPOOL

#include <errno.h>
#include <pthread.h>
#include <pthreadpool.h>
#include <stdlib.h>
#include <time.h>

#include "strategies/handover.h"

enum { CREATE_PATIENCE_SECONDS = 3 };

/* The library does not tell a task which thread runs it. Each thread writes its own, in `open`. */
static _Thread_local int this_worker;

struct numbering {
    const struct strategy_setup *setup;
    pthread_barrier_t barrier;
};

/* The barrier keeps a thread from taking a second task, so each gets a number and a CPU. */
static void number_and_pin(void *context, size_t worker)
{
    struct numbering *call = context;
    handover_take(call);
    this_worker = (int)worker;
    pthread_barrier_wait(&call->barrier);
    call->setup->pin(call->setup, this_worker);
    handover_give(call);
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

/* pthreadpool_create ignores a failed pthread_create, and waits for that thread for ever. So it is
 * called on a thread that can be left behind. */
static int create_patiently(struct strategy_setup *setup, void **pool)
{
    pthread_t creator;
    int error = pthread_create(&creator, NULL, create, setup);
    if (error)
        return error;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += CREATE_PATIENCE_SECONDS + setup->workers / 16; /* they spin as they start */
    if (pthread_timedjoin_np(creator, pool, &deadline) != 0) {
        pthread_detach(creator);
        return EAGAIN;
    }
    return *pool ? 0 : ENOMEM;
}

static int library_open(struct strategy_setup *setup, void **state)
{
    struct numbering call = {.setup = setup};
    int error = pthread_barrier_init(&call.barrier, NULL, (unsigned)setup->workers);
    if (error)
        return error;
    error = create_patiently(setup, state);
    if (!error) {
        handover_give(&call);
        pthreadpool_parallelize_1d(*state, number_and_pin, &call, (size_t)setup->workers, 0);
        handover_take(&call);
    }
    pthread_barrier_destroy(&call.barrier);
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
                 "run "
                 "takes whole time slices, and with far more it can seem to hang. Lower --threads."
               : NULL;
}

const struct strategy_entry pthreadpool_entry = {
    .strategy.version = STRATEGY_VERSION,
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
