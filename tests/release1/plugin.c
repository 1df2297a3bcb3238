/* A plug-in that is built against release 1's strategy.h. It uses every hook and the last field of
 * each struct, so it stops working if a field moves. */
#include <errno.h>

#include "strategy.h"

static int release1_open(struct strategy_setup *setup, void **state)
{
    (void)state;
    setup->pin(setup, 0);
    return setup->stack_size > 0 && setup->wait <= WAIT_SLEEP ? 0 : EINVAL;
}

static int claim(struct job *job, int task, enum task_state state)
{
    unsigned char pending = TASK_PENDING;
    return atomic_compare_exchange_strong(&job->states[task], &pending, (unsigned char)state);
}

static int release1_run(void *state, struct job *job)
{
    (void)state;
    job->means = "release 1";
    for (int task = 0; task < job->tasks; task++) {
        int starts = !job->states || claim(job, task, TASK_RUNNING);
        job->joined[task] = starts ? job->run(job, task, task) : -1;
    }
    return 0;
}

static int release1_cancel(void *state, struct job *job, int task)
{
    (void)state;
    return claim(job, task, TASK_CANCELLED);
}

static void release1_close(void *state)
{
    (void)state;
}

const struct strategy sudoku_bench_strategy = {
    .version = STRATEGY_VERSION,
    .name = "release1",
    .cut = CUT_UNIT,
    .open = release1_open,
    .run = release1_run,
    .cancel = release1_cancel,
    .close = release1_close,
};
