/* The repair planner finds a valid grid that differs from a given one in the fewest cells. */
#ifndef SUDOKU_NEAREST_H
#define SUDOKU_NEAREST_H

#include "grid.h"
#include "stop.h"

SUDOKU_API_BEGIN

struct sudoku_plan {
    /* The number of cells that differ. Blank and out-of-range cells are always among them. */
    int changes;
    bool minimal; /* Whether it is proven that no valid grid is nearer. */
};

/* Writes the nearest valid grid to `result`. If `stop` or `effort` ends the search early, the
 * result is the nearest valid grid found so far. `effort` limits the work, in steps of roughly a
 * nanosecond that are counted and not timed; 0 sets no limit. A very small limit is exceeded,
 * because the first node of the search and one construction of a grid may always run. Unless `stop`
 * ends the search, the same call always gives the same grid. Returns SUDOKU_UNSUPPORTED for a size
 * above SUDOKU_MAX_SEARCH_SIZE. */
enum sudoku_status sudoku_nearest(struct sudoku_shape shape, const uint8_t *cells, uint64_t effort,
                                  struct sudoku_stop stop, uint8_t *result,
                                  struct sudoku_plan *plan);

SUDOKU_API_END

#endif
