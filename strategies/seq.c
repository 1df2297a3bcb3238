/* The strategy `seq` runs every task on the calling thread. It is the baseline for all the
 * others. */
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

const struct strategy_entry seq_entry = {
    .strategy.name = "seq",
    .strategy.alias = "sequential",
    .strategy.summary = "the calling thread alone; the baseline",
    .strategy.flags = STRATEGY_SERIAL,
    .strategy.open = seq_open,
    .strategy.run = seq_run,
    .groups = GROUP_COURSE | GROUP_POOLS,
    .colour = 0x000000,
    .key = "sequential",
};
