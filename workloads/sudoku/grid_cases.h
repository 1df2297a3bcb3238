/* What the workloads on grids share: their options, and where their grids come from.
 * Functions that return int give an exit status. */
#ifndef WORKLOADS_SUDOKU_GRID_CASES_H
#define WORKLOADS_SUDOKU_GRID_CASES_H

#include "harness/workload.h"
#include "workloads/sudoku/tasks.h"

extern const struct axis size_axis, invalid_axis, cancel_axis, difficulty_axis, batch_axis;

/* --input, --errors, --box and the reader's others. */
extern const struct workload_options grid_options;

/* The `input` of grids with the default kinds of error. */
#define DEFAULT_ERRORS "swap+range+digit"

/* Both serve as add_cases. The cases get the grids of --input, or else generated ones: puzzles, if
 * the workload has a difficulty. The second refuses a size that is too large to search. */
int grid_add_cases(struct expansion *expansion, struct bench_case *draft);
int grid_add_search_cases(struct expansion *expansion, struct bench_case *draft);

/* Settles a draft's shape from --size and --box, for a workload that needs no grids. */
int grid_case_shape(struct expansion *expansion, struct bench_case *draft,
                    struct sudoku_shape *shape);

struct task_counts grid_case_tasks(const struct bench_case *asked, int most);

/* What --grain adds to a run that checks `grids` grids. */
double grid_case_grain_ns(const struct bench_case *asked, double grids);

/* The file of --input, or NULL; and whether `path` names it. */
const char *grid_options_path(const void *values);
bool grid_options_read(const void *values, const char *path);

#endif
