/* The repair planner: a valid grid that differs from a given one in the fewest cells. */
#ifndef SUDOKU_NEAREST_H
#define SUDOKU_NEAREST_H

#include "grid.h"
#include "stop.h"

SUDOKU_API_BEGIN

struct sudoku_plan {
    int changes;  /* cells that differ; blank and out-of-range cells are always among them */
    bool minimal; /* proven: no valid grid is nearer */
};

/* Writes a valid grid to `result`, always: when `stop` or `effort` ends the search early, the
 * nearest one so far. `effort` bounds the work in steps of roughly a nanosecond, counted and not
 * timed; 0 sets no bound. Unless `stop` ends it, the same call gives the same grid.
 * SUDOKU_UNSUPPORTED above SUDOKU_MAX_SEARCH_SIZE. */
enum sudoku_status sudoku_nearest(struct sudoku_shape shape, const uint8_t *cells, uint64_t effort,
                                  struct sudoku_stop stop, uint8_t *result,
                                  struct sudoku_plan *plan);

SUDOKU_API_END

#endif
