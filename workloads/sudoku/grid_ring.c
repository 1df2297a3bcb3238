#include "workloads/sudoku/grid_ring.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "workloads/sudoku/grid_axes.h"
#include "workloads/sudoku/grid_set.h"
#include "workloads/sudoku/reference.h"

enum { HUGE_PAGE = 2 << 20 };

/* A fork copies the table of every private page, and a child that ends tears it down again. With
 * small pages, that would bill a process strategy for the size of the harness's own input. */
static void *alloc_in_huge_pages(size_t size)
{
    if (size < HUGE_PAGE / 4)
        return malloc(size);
    size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    void *memory = aligned_alloc(HUGE_PAGE, size);
    if (memory)
        madvise(memory, size, MADV_HUGEPAGE); /* only a wish */
    return memory;
}

const struct grid_ring *grid_ring_of(struct trial_setup *setup)
{
    if (setup->shared)
        return setup->shared;
    const struct grid_set set = grid_set_view(setup->input);
    int batch = case_get(setup->asked, &batch_axis);
    size_t cells = (size_t)sudoku_cell_count(set.shape), length = set.count + (size_t)batch - 1;
    struct grid_ring *ring = setup->shared =
        alloc_in_huge_pages(sizeof *ring + length * (cells + 1));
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
