/* What the two halves of each workload agree on: the numbers of the runners, of the axes and of the
 * metrics. The halves that describe are in registry.h. */
#ifndef WORKLOADS_RUNNERS_H
#define WORKLOADS_RUNNERS_H

#include "harness/trial/runner.h"

/* commands/trial/main.c has the table that these index. */
enum {
    RUNNER_CHECK,
    RUNNER_BATCH,
    RUNNER_REPAIR,
    RUNNER_SOLVE,
    RUNNER_EMPTY,
    RUNNER_TALLY,
    RUNNER_LOOP
};

extern const struct runner check_runner, batch_runner, repair_runner, solve_runner, empty_runner,
    tally_runner, loop_runner, probe_runner;

enum {
    AXIS_GRAIN = FIRST_WORKLOAD_AXIS,
    AXIS_ITEMS,
    AXIS_TASKS,
    AXIS_SKEW,
    AXIS_SYNC,
    AXIS_SIZE,
    AXIS_INVALID,
    AXIS_CANCEL,
    AXIS_BATCH,
    AXIS_KERNEL,
    AXIS_PERMITS,
    AXIS_SOLVER,
    AXIS_DIFFICULTY,
};

/* The indexes of the metrics in a sample. Those of one workload differ from each other. */
enum {
    CANCELLED_TASKS = 0,
    REPAIR_PLAN_NS = 1,
    REPAIR_APPLY_NS = 2,
    SOLVE_GUESSES = 1,
    SOLVE_ALONE = 2,
    TALLY_LOST = 0
};

/* Returns the case's --grain as a number of steps, which grain_burn takes. */
static inline int64_t grain_steps(const struct trial_setup *setup)
{
    return (int64_t)ceil(setup->asked->values[AXIS_GRAIN] * setup->steps_per_ns);
}

#endif
