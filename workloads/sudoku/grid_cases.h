/* What the workloads on grids share: their axes, their options, and the source of their grids. A
 * function here that returns an int prints any error, and returns an exit status. */
#ifndef WORKLOADS_SUDOKU_GRID_CASES_H
#define WORKLOADS_SUDOKU_GRID_CASES_H

#include "harness/workload.h"
#include "workloads/sudoku/tasks.h"

extern const struct axis size_axis, invalid_axis, cancel_axis, difficulty_axis, batch_axis;

/* Declares --input, --errors, and the options that say how to read a file, such as --box. */
extern const struct workload_options grid_options;

/* A case has this as its `input` when its grids are generated with the default kinds of error. */
#define DEFAULT_ERRORS "swap+range+digit"

/* Either function can be a workload's `add_cases` hook. The cases get the grids of --input if it is
 * given, and otherwise generated grids, or puzzles for the solve workload. The second function also
 * refuses a size that is too large to search. */
int grid_add_cases(struct expansion *expansion, struct bench_case *draft);
int grid_add_search_cases(struct expansion *expansion, struct bench_case *draft);

/* Sets a draft's size from --size and --box, for a workload that needs no grids. */
int grid_case_set_shape(struct expansion *expansion, struct bench_case *draft);

/* Returns grid_tasks for the size of a case. */
struct task_counts grid_case_tasks(const struct bench_case *asked, int most);

/* Returns the nanoseconds of work that --grain adds to a run that checks `grids` grids. */
double grid_case_grain_ns(const struct bench_case *asked, double grids);

/* Returns the path that --input gave, or NULL. `values` are those of `grid_options`. */
const char *grid_options_path(const void *values);

#endif
