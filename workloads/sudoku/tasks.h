/* How work on grids is cut into tasks. */
#ifndef WORKLOADS_SUDOKU_TASKS_H
#define WORKLOADS_SUDOKU_TASKS_H

#include "harness/runtime/team.h"
#include "libsudoku/grid.h"

/* Returns the numbers of tasks for work on grids of this shape, when the work can be cut into at
 * most `most` pieces. The course's cut has a task for all the rows, one for all the columns, and
 * one for each box. */
static inline struct task_counts grid_tasks(struct sudoku_shape shape, int most)
{
    return (struct task_counts){.most = most, .course = shape.size + 2, .unit = 3 * shape.size};
}

#endif
