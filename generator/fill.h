/* Makes random valid grids. */
#ifndef GENERATOR_FILL_H
#define GENERATOR_FILL_H

#include "libsudoku/grid.h"
#include "libsudoku/random.h"

/* Fills `cells` with a random valid grid. Every shape is supported. */
void generate_grid(struct sudoku_shape shape, struct sudoku_random *random, uint8_t *cells);

#endif
