/* The grids that a case runs on. The parent process writes them as a set, and each trial reads that
 * set as its input. */
#ifndef WORKLOADS_SUDOKU_GRID_SET_H
#define WORKLOADS_SUDOKU_GRID_SET_H

#include <stdio.h>

#include "generator/inject.h"
#include "generator/puzzle.h"
#include "harness/workload.h"

/* An outlier is a value that is out of range, and so cannot be stored in its cell's byte. */
struct outlier {
    size_t place; /* the index of its cell among the cells of all the grids */
    int64_t value;
};

/* An empty set has its `shape` set, and every other field zero. */
struct grid_set {
    struct sudoku_shape shape;
    size_t count, outlier_count;
    uint8_t *cells;           /* the grids, back to back */
    struct outlier *outliers; /* sorted by `place` */
};

/* Adds a copy of `grid`, which must have the set's shape. Ends the program if memory runs out. */
void grid_set_append(struct grid_set *set, const struct sudoku_grid *grid);
void grid_set_free(struct grid_set *set);

/* Copies grid number `index`, modulo the number of grids, into `grid`, which must already have the
 * set's shape. */
void grid_set_get(const struct grid_set *set, size_t index, struct sudoku_grid *grid);

/* grid_set_write writes a set as bytes, and grid_set_view reads those bytes as a set. The view
 * points into the bytes, so it must not be freed or appended to. */
void grid_set_write(FILE *out, const struct grid_set *set);
struct grid_set grid_set_view(const void *bytes);

/* A plan says what to generate: either puzzles of some difficulty, or full grids with errors. */
struct grid_plan {
    struct sudoku_shape shape;
    int count;
    bool puzzles;
    enum difficulty difficulty;
    int invalid;
    struct error_kinds kinds;
};

/* Generates the grids of `argument`, which is a struct grid_plan, and writes them as grid_set_write
 * does. Ends the program if memory runs out. */
void grid_set_generate(FILE *out, const void *argument, uint64_t seed);

/* A ring holds a trial's grids, followed by as many repeats of them as a batch needs. A batch that
 * starts at any of the grids is therefore one contiguous piece of memory. All the instances of a
 * trial share one ring. */
struct grid_ring {
    struct sudoku_shape shape;
    size_t distinct; /* how many grids there are before they repeat */
    int batch;
    uint8_t *valid; /* the reference's verdict on each grid */
    uint8_t *cells;
};

/* Returns the trial's ring, which the first call makes and the harness frees. Returns NULL when
 * memory runs out. */
const struct grid_ring *grid_ring_of(struct trial_setup *setup);

/* Returns the index of the grid with which the batch of run number `run` starts. */
static inline size_t grid_ring_first(const struct grid_ring *ring, size_t run)
{
    return run * (size_t)ring->batch % ring->distinct;
}

static inline const uint8_t *grid_ring_cells(const struct grid_ring *ring, size_t grid)
{
    return ring->cells + grid * (size_t)sudoku_cell_count(ring->shape);
}

#endif
