/* The hooks of the OpenMP strategies. This file is linked once with each OpenMP runtime, and
 * ../openmp.c embeds the resulting modules. */
#include <omp.h>

#include "strategies/job.h"

/* Only LLVM's runtime defines this function, so its address tells which runtime is in use. */
int kmp_get_blocktime(void) __attribute__((weak)); /* NOLINT(readability-redundant-declaration) */

/* Starts the team, and has each member pin itself inside a parallel region. If the main thread were
 * pinned first, the runtime would see one CPU and put the whole team on it. */
static int omp_open(struct strategy_setup *setup, void **state)
{
    (void)state;
    int granted = 1;
    omp_set_dynamic(0);
#pragma omp parallel num_threads(setup->workers)
    {
        int worker = omp_get_thread_num();
        if (worker == 0)
            granted = omp_get_num_threads(); /* OMP_THREAD_LIMIT may have made the team smaller. */
#pragma omp barrier
        setup->pin(setup, worker);
    }
    setup->workers = granted;
    omp_set_schedule(setup->schedule == SCHEDULE_STATIC ? omp_sched_static : omp_sched_dynamic, 0);
    return 0;
}

/* Runs a job that may end early, and leaves the loop when it does. `omp cancel` ends the whole
 * loop, so it is of no use to a job that cancels single tasks. */
static void run_until_ended(struct job *job, int workers)
{
    job->means = "omp cancel";
#pragma omp parallel num_threads(workers)
#pragma omp for schedule(runtime)
    for (int task = 0; task < job->tasks; task++) {
        job->run(job, task, omp_get_thread_num());
#pragma omp cancel for if (atomic_load(job->ended))
    }
}

/* Returns whether `omp cancel` is enabled and safe to use. It is unsafe under LLVM's runtime, which
 * never frees the bookkeeping slot of a cancelled loop, and hangs once it has none left. Without
 * `omp cancel`, job->run skips the remaining tasks one by one. */
static bool can_cancel(void)
{
    return !kmp_get_blocktime && omp_get_cancellation();
}

static int omp_run(void *state, struct job *job)
{
    const struct strategy_setup *setup = state;
    if (job->ended && can_cancel()) {
        run_until_ended(job, setup->workers);
        return 0;
    }
    /* The end of the region is a barrier, so the loops need none of their own. */
#pragma omp parallel num_threads(setup->workers)
    {
        int worker = omp_get_thread_num();
        job_note(job, worker, JOB_ADMITTED);
        if (setup->schedule == SCHEDULE_STATIC) { /* NOLINT(bugprone-branch-clone): see pragmas */
#pragma omp for schedule(static) nowait
            for (int task = 0; task < job->tasks; task++)
                job->run(job, task, worker);
        } else {
#pragma omp for schedule(dynamic) nowait
            for (int task = 0; task < job->tasks; task++)
                job->run(job, task, worker);
        }
    }
    return 0;
}

const struct strategy sudoku_bench_strategy = {
    .version = STRATEGY_VERSION,
    .name = "omp",
    .open = omp_open,
    .run = omp_run,
};
