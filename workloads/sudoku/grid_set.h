/* The grids that a case runs on. They are made once, and every trial maps the same bytes. */
#ifndef WORKLOADS_SUDOKU_GRID_SET_H
#define WORKLOADS_SUDOKU_GRID_SET_H

#include "generator/inject.h"
#include "harness/results/case.h"

/* A value that a cell's byte cannot hold. */
struct outlier {
    size_t place; /* among all the cells */
    int64_t value;
};

/* Start from {.shape}. */
struct inputs {
    struct sudoku_shape shape;
    size_t count, outlier_count;
    uint8_t *cells;           /* the grids, back to back */
    struct outlier *outliers; /* in order of place */
};

void inputs_append(struct inputs *inputs, const struct sudoku_grid *grid);
void inputs_free(struct inputs *inputs);

/* Generates what `asked` asks for: enough for `runs` runs to differ, within reason. */
void inputs_generate(struct inputs *inputs, const struct bench_case *asked,
                     const struct error_kinds *kinds, uint64_t seed, int runs);

/* Copies a grid into one of the same shape. The index wraps round. */
void inputs_get(const struct inputs *inputs, size_t index, struct sudoku_grid *grid);

/* Puts the grids in a file in memory for trials to map, and returns it; -1 with errno on failure.
 */
int inputs_share(const struct inputs *inputs);

/* Points a copy of the parent's struct at that file. False on failure. */
bool inputs_map(struct inputs *inputs, int fd);

/* An empty file in memory that exec closes, clear of the descriptors that a trial is handed. */
int memory_file(size_t size);

enum { TRIAL_ORDER_FD = 3, TRIAL_INPUTS_FD = 4 };

#endif
