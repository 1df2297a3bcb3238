#include "workloads/sudoku/grid_set.h"

#include <stdlib.h>
#include <string.h>

#include "generator/fill.h"
#include "harness/base/program.h"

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

/* The struct itself, whose pointers then mean nothing; the outliers; and the cells. */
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
