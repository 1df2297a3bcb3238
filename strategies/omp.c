/* An OpenMP team. How it waits is set by OMP_WAIT_POLICY, which the runtime reads only at load, so
 * the benchmark puts it in each trial's environment. The same goes for OMP_CANCELLATION. */
#include <dlfcn.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "strategies/job.h"
#include "strategies/registry.h"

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
#ifdef KMP_VERSION_MAJOR
    return false;
#else
    return omp_get_cancellation();
#endif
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

static void set_environment(enum strategy_wait wait, bool ends_early)
{
    if (wait != WAIT_AUTO) {
        setenv("OMP_WAIT_POLICY", wait == WAIT_SPIN ? "active" : "passive", 1);
        unsetenv("GOMP_SPINCOUNT");
        unsetenv("KMP_BLOCKTIME");
    }
    if (ends_early)
        setenv("OMP_CANCELLATION", "true", 0);
}

const char *openmp_runtime(void)
{
    Dl_info library;
    void *symbol = dlsym(RTLD_DEFAULT, "omp_get_thread_num");
    if (!symbol || !dladdr(symbol, &library) || !library.dli_fname)
        return "unknown";
    const char *slash = strrchr(library.dli_fname, '/');
    return slash ? slash + 1 : library.dli_fname;
}

const struct strategy_entry omp_entry = {
    .strategy.version = STRATEGY_VERSION,
    .strategy.name = "omp",
    .strategy.alias = "openmp",
    .strategy.summary = "an OpenMP team of --threads, made once",
    .strategy.flags = STRATEGY_SCHEDULES | STRATEGY_WAITS,
    .strategy.open = omp_open,
    .strategy.run = omp_run,
    .set_environment = set_environment,
};
