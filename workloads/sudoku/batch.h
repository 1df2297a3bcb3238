/* Checks many grids in one run. Each task takes a range of whole grids, and gives only a verdict on
 * each, without findings. If asked, it also repairs each, and gives the result without any moves.
 */
#ifndef WORKLOADS_SUDOKU_BATCH_H
#define WORKLOADS_SUDOKU_BATCH_H

#include "harness/runtime/work.h"
#include "libsudoku/verdict.h"
#include "workloads/sudoku/repair.h"
#include "workloads/sudoku/tasks.h"

struct batch_options {
    enum sudoku_kernel kernel;
    bool partial;
    int64_t grain_steps;                 /* the work that is added to each unit of each grid */
    const struct repair_options *repair; /* NULL only to check; just its timeout is used */
};

struct batch {
    struct work work;
    struct batch_options options;
    struct sudoku_shape shape;
    const uint8_t *cells;
    int count;
    uint8_t *valid; /* 1 or 0 for each grid; each task writes only its own range */
    bool *done;     /* each task sets its own element, which reveals a task that was lost */
    /* For a repair, these hold each grid's result and plan, and the errno value of any failure. */
    uint8_t *repaired;
    struct sudoku_plan *plans;
    atomic_int error;
};

/* Prepares runs of up to `most_grids` grids. Returns NULL when memory runs out. Release it with
 * work_free. */
struct batch *batch_new(struct team *team, struct sudoku_shape shape, int most_grids,
                        const struct batch_options *options);

/* Checks `count` grids that lie back to back in `cells`, and leaves the verdicts in `valid`.
 * Returns 0 or an errno value. */
int batch_run(struct batch *batch, const uint8_t *cells, int count);

#endif
