/* A trial's grids, and then the same again from the first, so that the batch of any run is one
 * piece of memory. All the instances of a trial share one ring. */
#ifndef WORKLOADS_SUDOKU_GRID_RING_H
#define WORKLOADS_SUDOKU_GRID_RING_H

#include "harness/workload.h"
#include "libsudoku/grid.h"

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
