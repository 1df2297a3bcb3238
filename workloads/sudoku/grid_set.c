#include "workloads/sudoku/grid_set.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "generator/fill.h"
#include "support/program.h"
#include "workloads/sudoku/grid_cases.h"
#include "workloads/sudoku/reference.h"

void grid_set_append(struct grid_set *set, const struct sudoku_grid *grid)
{
    size_t cells = (size_t)sudoku_cell_count(set->shape), start = set->count * cells;
    set->cells = must_grow(set->cells, set->count, cells);
    memcpy(set->cells + start, grid->cells, cells);
    set->count++;
    for (size_t cell = 0; cell < cells; cell++) {
        if (grid->cells[cell] != SUDOKU_OUT_OF_RANGE)
            continue;
        set->outliers = must_grow(set->outliers, set->outlier_count, sizeof(struct outlier));
        set->outliers[set->outlier_count++] = (struct outlier){start + cell, grid->typed[cell]};
    }
}

void grid_set_free(struct grid_set *set)
{
    free(set->cells);
    free(set->outliers);
}

void grid_set_generate(FILE *out, const void *argument, uint64_t seed)
{
    const struct grid_plan *plan = argument;
    size_t cells = (size_t)sudoku_cell_count(plan->shape);
    struct grid_set set = {.shape = plan->shape};
    struct sudoku_random random = {seed};
    struct sudoku_grid grid = {0};
    struct injected_error *errors = must_alloc(cells, sizeof *errors);
    uint8_t *solution = must_alloc(cells, 1);
    enum sudoku_status status = sudoku_grid_blank(&grid, plan->shape);
    for (int left = plan->count; left > 0 && !status; left--) {
        if (plan->puzzles) {
            status = generate_puzzle(plan->shape, plan->difficulty, &random, grid.cells, solution);
        } else {
            generate_grid(plan->shape, &random, grid.cells);
            status = inject_errors(&grid, plan->invalid, &plan->kinds, &random, errors);
        }
        if (!status)
            grid_set_append(&set, &grid);
    }
    if (status)
        out_of_memory();
    grid_set_write(out, &set);
    grid_set_free(&set);
    sudoku_grid_free(&grid);
    free(errors);
    free(solution);
}

static int compare_places(const void *place, const void *outlier)
{
    size_t a = *(const size_t *)place, b = ((const struct outlier *)outlier)->place;
    return (a > b) - (a < b);
}

void grid_set_get(const struct grid_set *set, size_t index, struct sudoku_grid *grid)
{
    size_t cells = (size_t)sudoku_cell_count(set->shape), start = index % set->count * cells;
    memcpy(grid->cells, set->cells + start, cells);
    for (size_t cell = 0; cell < cells && set->outlier_count; cell++) {
        if (grid->cells[cell] != SUDOKU_OUT_OF_RANGE)
            continue;
        const struct outlier *outlier =
            bsearch(&(size_t){start + cell}, set->outliers, set->outlier_count, sizeof *outlier,
                    compare_places);
        grid->typed[cell] = outlier->value;
    }
}

/* The bytes are the struct itself, then the outliers, and then the cells. The struct's pointers
 * mean nothing to the reader, so grid_set_view replaces them. */
void grid_set_write(FILE *out, const struct grid_set *set)
{
    fwrite(set, sizeof *set, 1, out);
    if (set->outlier_count)
        fwrite(set->outliers, sizeof *set->outliers, set->outlier_count, out);
    fwrite(set->cells, (size_t)sudoku_cell_count(set->shape), set->count, out);
}

struct grid_set grid_set_view(const void *bytes)
{
    struct grid_set set = *(const struct grid_set *)bytes;
    set.outliers = (struct outlier *)((const struct grid_set *)bytes + 1);
    set.cells = (uint8_t *)(set.outliers + set.outlier_count);
    return set;
}

enum { HUGE_PAGE = 2 << 20 };

/* Allocates memory, in huge pages if it is large. A fork copies the page table entry of every
 * private page, and the child removes each again as it exits. With small pages, a strategy that
 * forks would thus be charged for the size of the harness's own input. */
static void *alloc_in_huge_pages(size_t size)
{
    if (size < HUGE_PAGE / 4)
        return malloc(size);
    size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    void *memory = aligned_alloc(HUGE_PAGE, size);
    if (memory)
        /* The memory is still usable if the kernel declines. */
        madvise(memory, size, MADV_HUGEPAGE);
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
