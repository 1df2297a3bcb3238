/* The grids that a case runs on, as the parent writes them (grid_cases.c) and each trial reads them
 * (grid_runners.c). */
#ifndef WORKLOADS_SUDOKU_GRID_SET_H
#define WORKLOADS_SUDOKU_GRID_SET_H

#include "libsudoku/grid.h"

/* An outlier is a value that is out of range, and so cannot be stored in its cell's byte. */
struct outlier {
    size_t place; /* the index of its cell among the cells of all the grids */
    int64_t value;
};

struct grid_set {
    struct sudoku_shape shape;
    size_t count, outlier_count;
    int most_changes;   /* how many changes are known to be enough to repair any of the grids */
    bool has_solutions; /* whether each is a puzzle that is known to have a solution */
    /* These are sorted by `place`. The cells of the grids follow them, back to back, and then a
     * byte for each grid with the reference's verdict on it. */
    struct outlier outliers[];
};

static inline const uint8_t *grid_set_cells(const struct grid_set *set)
{
    return (const uint8_t *)(set->outliers + set->outlier_count);
}

#endif
