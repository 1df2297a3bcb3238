/* How work on grids is cut into tasks. */
#ifndef WORKLOADS_SUDOKU_TASKS_H
#define WORKLOADS_SUDOKU_TASKS_H

#include "harness/runtime/team.h"
#include "libsudoku/grid.h"

/* For work on grids of this shape that comes in at most `most` pieces. */
static inline struct task_counts grid_tasks(struct sudoku_shape shape, int most)
{
    return (struct task_counts){.most = most, .course = shape.size + 2, .unit = 3 * shape.size};
}

#endif
