/* An OpenMP team. ../openmp.c builds it in, once for each runtime. */
#include <omp.h>

#include "strategies/job.h"

/* Only LLVM's runtime has this, whichever compiler's calls it answers. */
int kmp_get_blocktime(void) __attribute__((weak)); /* NOLINT(readability-redundant-declaration) */

/* Each member pins itself, inside a region. Were main pinned first, the runtime would see one CPU
 * and put the whole team on it. */
static int omp_open(struct strategy_setup *setup, void **state)
{
    (void)state;
    int granted = 1;
    omp_set_dynamic(0);
#pragma omp parallel num_threads(setup->workers)
    {
        int worker = omp_get_thread_num();
        if (worker == 0)
            granted = omp_get_num_threads(); /* OMP_THREAD_LIMIT may have cut the team */
#pragma omp barrier
        setup->pin(setup, worker);
    }
    setup->workers = granted;
    omp_set_schedule(setup->schedule == SCHEDULE_STATIC ? omp_sched_static : omp_sched_dynamic, 0);
    return 0;
}

/* `omp cancel` ends the whole loop, so it serves only jobs that end all at once. */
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

/* LLVM's runtime never frees the slot of a cancelled loop, and hangs once it has none left. Without
 * `omp cancel`, each task that is left sees its own flag. */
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
