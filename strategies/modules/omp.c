/* The hooks of the OpenMP strategies. This file is linked once with each OpenMP runtime, and
 * ../module.c embeds the resulting modules. */
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

#include "strategies/job.h"

/* Only LLVM's runtime defines this function, so its address tells which runtime is in use. */
int kmp_get_blocktime(void) __attribute__((weak)); /* NOLINT(readability-redundant-declaration) */

/* LLVM's runtime makes a file as it starts, only to notice a second copy of itself in the process.
 * The file would stay for ever if the process were killed, so it is removed at once. */
static void remove_registration(void)
{
    char path[64];
    snprintf(path, sizeof path, "/dev/shm/__KMP_REGISTERED_LIB_%d_%d", (int)getpid(),
             (int)getuid());
    unlink(path);
}

/* Starts the team, and has each member pin itself inside a parallel region. If the main thread were
 * pinned first, the runtime would see one CPU and put the whole team on it. */
static int omp_open(struct strategy_setup *setup, void **state)
{
    (void)state;
    int granted = 1;
    omp_set_dynamic(0);
    if (kmp_get_blocktime)
        remove_registration();
#pragma omp parallel num_threads(setup->workers)
    {
        int worker = omp_get_thread_num();
        if (worker == 0)
            granted = omp_get_num_threads(); /* OMP_THREAD_LIMIT may have made the team smaller. */
#pragma omp barrier
        setup->pin(setup, worker);
    }
    setup->workers = granted;
    static const omp_sched_t kinds[] = {[SCHEDULE_STATIC] = omp_sched_static,
                                        [SCHEDULE_DYNAMIC] = omp_sched_dynamic,
                                        [SCHEDULE_GUIDED] = omp_sched_guided};
    omp_set_schedule(kinds[setup->schedule], 0);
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
        } else if (setup->schedule == SCHEDULE_DYNAMIC) {
#pragma omp for schedule(dynamic) nowait
            for (int task = 0; task < job->tasks; task++)
                job->run(job, task, worker);
        } else {
#pragma omp for schedule(guided) nowait
            for (int task = 0; task < job->tasks; task++)
                job->run(job, task, worker);
        }
    }
    return 0;
}

/* The functions below share out a loop as `#pragma omp for schedule(KIND, CHUNK)` does. In a user's
 * program the loop's body is compiled in place. Here it can only be called, so each chunk makes one
 * call, where a call for each item would add a cost that the user will not have. */

static void run_chunk(const struct strategy_loop *loop, size_t first, size_t chunk, int worker)
{
    loop->run(loop->context, first, loop->items - first > chunk ? first + chunk : loop->items,
              worker);
}

/* With no chunk size, each worker gets one range. */
static void share_static(const struct strategy_loop *loop, int worker)
{
    size_t workers = (size_t)omp_get_num_threads();
    size_t chunk = loop->chunk ? loop->chunk : (loop->items + workers - 1) / workers;
#pragma omp for schedule(static, 1) nowait
    for (size_t first = 0; first < loop->items; first += chunk)
        run_chunk(loop, first, chunk, worker);
}

static void share_dynamic(const struct strategy_loop *loop, int worker)
{
    size_t chunk = loop->chunk ? loop->chunk : 1;
#pragma omp for schedule(dynamic) nowait
    for (size_t first = 0; first < loop->items; first += chunk)
        run_chunk(loop, first, chunk, worker);
}

/* Guided chunks shrink as the loop goes on, and a pragma does not tell its body where one ends. So
 * this makes the calls that GCC compiles `schedule(guided, CHUNK)` to. Both runtimes have them. */
bool GOMP_loop_nonmonotonic_guided_start(long first, long end, long step, long chunk,
                                         long *chunk_first, long *chunk_end);
bool GOMP_loop_nonmonotonic_guided_next(long *chunk_first, long *chunk_end);
void GOMP_loop_end_nowait(void);

static void share_guided(const struct strategy_loop *loop, int worker)
{
    long chunk = loop->chunk ? (long)loop->chunk : 1, first, end;
    for (bool more =
             GOMP_loop_nonmonotonic_guided_start(0, (long)loop->items, 1, chunk, &first, &end);
         more; more = GOMP_loop_nonmonotonic_guided_next(&first, &end))
        loop->run(loop->context, (size_t)first, (size_t)end, worker);
    GOMP_loop_end_nowait();
}

static int omp_run_loop(void *state, const struct strategy_loop *loop)
{
    const struct strategy_setup *setup = state;
    void (*share)(const struct strategy_loop *, int) =
        setup->schedule == SCHEDULE_STATIC    ? share_static
        : setup->schedule == SCHEDULE_DYNAMIC ? share_dynamic
                                              : share_guided;
#pragma omp parallel num_threads(setup->workers)
    share(loop, omp_get_thread_num());
    return 0;
}

const struct strategy sudoku_bench_strategy = {
    .version = STRATEGY_VERSION,
    .name = "omp",
    .open = omp_open,
    .run = omp_run,
    .run_loop = omp_run_loop,
};
