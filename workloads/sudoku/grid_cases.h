/* What the workloads on grids share: their axes, their options, and the source of their grids. A
 * function here that returns an int prints any error, and returns an exit status. */
#ifndef WORKLOADS_SUDOKU_GRID_CASES_H
#define WORKLOADS_SUDOKU_GRID_CASES_H

#include "harness/workload.h"
#include "workloads/sudoku/tasks.h"

extern const struct axis size_axis, invalid_axis, cancel_axis, difficulty_axis, batch_axis,
    solver_axis;

/* Declares --input, --errors, and the options that say how to read a file, such as --box. */
extern const struct workload_options grid_options;

/* The hook `add_cases` of each workload on grids. The cases get the grids of --input if it is
 * given, and otherwise generated grids, or puzzles for the solve workload. */
int grid_add_cases(struct expansion *expansion, struct bench_case *draft);

/* Sets a draft's size from --size and --box, for a workload that needs no grids. */
int grid_case_set_shape(struct expansion *expansion, struct bench_case *draft);

/* Returns grid_tasks for the size of a case. */
struct task_counts grid_case_tasks(const struct bench_case *asked, int most);

/* Returns the path that --input gave, or NULL. `values` are those of `grid_options`. */
const char *grid_options_path(const void *values);

#endif
