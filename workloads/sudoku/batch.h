/* Many grids, cut into ranges of whole grids, for their verdicts alone. */
#ifndef WORKLOADS_SUDOKU_BATCH_H
#define WORKLOADS_SUDOKU_BATCH_H

#include "harness/runtime/work.h"
#include "libsudoku/verdict.h"
#include "workloads/sudoku/tasks.h"

struct batch_options {
    enum sudoku_kernel kernel;
    bool partial;
    int64_t grain_steps; /* for each unit of each grid */
};

struct batch {
    struct work work;
    struct batch_options options;
    struct sudoku_shape shape;
    const uint8_t *cells;
    int count;
    uint8_t *valid; /* 1 or 0 for each grid; a task writes its own range */
    bool *done;     /* a task sets its own */
};

struct batch *batch_new(struct team *team, struct sudoku_shape shape, int most_grids,
                        const struct batch_options *options);
void batch_free(struct batch *batch);

/* Checks `count` grids that lie back to back. */
int batch_run(struct batch *batch, const uint8_t *cells, int count);

#endif
