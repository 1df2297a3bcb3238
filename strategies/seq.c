/* The baseline: the calling thread runs every task. */
#include "strategies/registry.h"

static int seq_open(struct strategy_setup *setup, void **state)
{
    (void)state;
    setup->pin(setup, 0);
    return 0;
}

static int seq_run(void *state, struct job *job)
{
    (void)state;
    for (int task = 0; task < job->tasks; task++)
        job->run(job, task, 0);
    return 0;
}

const struct strategy seq_strategy = {
    .version = STRATEGY_VERSION,
    .name = "seq",
    .alias = "sequential",
    .summary = "the calling thread alone; the baseline",
    .flags = STRATEGY_SERIAL,
    .open = seq_open,
    .run = seq_run,
};
