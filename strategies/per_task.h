/* The hooks that `spec` and `unit` share, which create one thread for each task of each run. Their
 * contracts are in strategy.h. */
#ifndef STRATEGIES_PER_TASK_H
#define STRATEGIES_PER_TASK_H

#include "strategies/strategy.h"

int per_task_open(struct strategy_setup *setup, void **state);
int per_task_run(void *state, struct job *job);
int per_task_cancel(void *state, struct job *job, int task);
void per_task_close(void *state);

#endif
