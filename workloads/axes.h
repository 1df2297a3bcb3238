/* The axes and metrics that several workloads share. */
#ifndef WORKLOADS_AXES_H
#define WORKLOADS_AXES_H

#include "harness/workload.h"

extern const struct axis grain_axis, items_axis;
extern const struct metric cancelled_metric;

/* The trial's --grain, for grain_burn. */
int64_t grain_steps(const struct trial_setup *setup);

/* For items that belong to no grid: spec and unit get the 11 and 27 workers of a 9x9 one. */
struct task_counts item_tasks(int items);

#endif
