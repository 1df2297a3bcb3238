#include "workloads/sudoku/grid_ring.h"

#include <stdlib.h>
#include <string.h>

#include "workloads/sudoku/grid_axes.h"
#include "workloads/sudoku/grid_set.h"
#include "workloads/sudoku/reference.h"

const struct grid_ring *grid_ring_of(struct trial_setup *setup)
{
    if (setup->shared)
        return setup->shared;
    const struct grid_set set = grid_set_view(setup->input);
    int batch = case_get(setup->asked, &batch_axis);
    size_t cells = (size_t)sudoku_cell_count(set.shape), length = set.count + (size_t)batch - 1;
    struct grid_ring *ring = setup->shared = malloc(sizeof *ring + length * (cells + 1));
    if (!ring)
        return NULL;
    *ring = (struct grid_ring){.shape = set.shape,
                               .distinct = set.count,
                               .batch = batch,
                               .cells = (uint8_t *)(ring + 1),
                               .valid = (uint8_t *)(ring + 1) + length * cells};
    for (size_t i = 0; i < length; i++) {
        const uint8_t *grid = set.cells + i % set.count * cells;
        memcpy(ring->cells + i * cells, grid, cells);
        ring->valid[i] =
            i < set.count ? reference_is_valid(set.shape, grid) : ring->valid[i - set.count];
    }
    return ring;
}
