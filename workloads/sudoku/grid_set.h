/* The grids that a case runs on, and how they are laid out as its input. */
#ifndef WORKLOADS_SUDOKU_GRID_SET_H
#define WORKLOADS_SUDOKU_GRID_SET_H

#include <stdio.h>

#include "generator/inject.h"
#include "generator/puzzle.h"
#include "harness/workload.h"

/* A value that a cell's byte cannot hold. */
struct outlier {
    size_t place; /* among all the cells */
    int64_t value;
};

/* Start from {.shape}. */
struct grid_set {
    struct sudoku_shape shape;
    size_t count, outlier_count;
    uint8_t *cells;           /* the grids, back to back */
    struct outlier *outliers; /* in order of place */
};

void grid_set_append(struct grid_set *set, const struct sudoku_grid *grid);
void grid_set_free(struct grid_set *set);

/* Copies a grid into one of the same shape. The index wraps round. */
void grid_set_get(const struct grid_set *set, size_t index, struct sudoku_grid *grid);

/* The view points into the bytes that grid_set_write wrote, and is not to be freed. */
void grid_set_write(FILE *out, const struct grid_set *set);
struct grid_set grid_set_view(const void *bytes);

/* What to generate: puzzles of a difficulty, or grids with errors. */
struct grid_plan {
    struct sudoku_shape shape;
    int count;
    bool puzzles;
    enum difficulty difficulty;
    int invalid;
    struct error_kinds kinds;
};

/* Generates the grids of a struct grid_plan, and writes them as a set. */
void grid_set_generate(FILE *out, const void *argument, uint64_t seed);

/* A trial's grids, and then the same again from the first, so that the batch of any run is one
 * piece of memory. All the instances of a trial share one ring. */
struct grid_ring {
    struct sudoku_shape shape;
    size_t distinct; /* grids before they repeat */
    int batch;
    uint8_t *valid; /* the reference's verdict on each grid */
    uint8_t *cells;
};

/* Makes it at the first call. NULL when memory runs out. */
const struct grid_ring *grid_ring_of(struct trial_setup *setup);

/* The number of the grid with which the batch of a run starts. */
static inline size_t grid_ring_first(const struct grid_ring *ring, size_t run)
{
    return run * (size_t)ring->batch % ring->distinct;
}

static inline const uint8_t *grid_ring_cells(const struct grid_ring *ring, size_t grid)
{
    return ring->cells + grid * (size_t)sudoku_cell_count(ring->shape);
}

#endif
