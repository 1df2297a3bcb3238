/* Phase 2 of the course project: check, plan, apply, and check again. */
#ifndef WORKLOADS_SUDOKU_REPAIR_H
#define WORKLOADS_SUDOKU_REPAIR_H

#include "libsudoku/nearest.h"
#include "workloads/sudoku/apply.h"

enum { DEFAULT_PERMITS = 2, DEFAULT_REPAIR_SECONDS = 10 };

struct repair_options {
    struct check_options check;
    int permits;
    double timeout; /* seconds for the plan; 0 for no limit */
};

struct repair {
    struct check *check; /* after a run, it holds the second check */
    struct apply *apply; /* its `grid` is the result */
    double timeout;
    const struct sudoku_grid *input;
    struct sudoku_plan plan;
    int64_t plan_ns, apply_ns;
    uint8_t target[];
};

struct repair *repair_new(struct team *team, struct sudoku_shape shape,
                          const struct repair_options *options);
void repair_free(struct repair *repair);

/* The results last until the next run, and refer to `input`. */
int repair_run(struct repair *repair, const struct sudoku_grid *input);

#endif
