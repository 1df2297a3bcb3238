/* The axes and metrics that several workloads share. */
#ifndef WORKLOADS_AXES_H
#define WORKLOADS_AXES_H

#include "harness/workload.h"

extern const struct axis grain_axis, items_axis;
extern const struct metric cancelled_metric;

/* Returns the case's --grain as a number of steps, which grain_burn takes. */
int64_t grain_steps(const struct trial_setup *setup);

/* Returns into how many tasks `items` items can be cut when they belong to no grid. spec and unit
 * get 11 and 27 workers, as they do for a 9x9 grid. */
struct task_counts item_tasks(int items);

#endif
