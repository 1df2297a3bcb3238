/* The axes and metrics of the workloads, apart from those that are about grids. */
#ifndef WORKLOADS_AXES_H
#define WORKLOADS_AXES_H

#include "harness/workload.h"
#include "workloads/runners.h"

extern const struct axis grain_axis, items_axis, skew_axis, sync_axis;
extern const struct metric cancelled_metric;

/* Returns into how many tasks `items` items can be cut when they belong to no grid. spec and unit
 * get 11 and 27 workers, as they do for a 9x9 grid. */
struct task_counts item_tasks(int items);

#endif
