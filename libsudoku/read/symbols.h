/* Stage 5 turns the cells of a block into values, under the one alphabet that fits them all. */
#ifndef SUDOKU_READ_SYMBOLS_H
#define SUDOKU_READ_SYMBOLS_H

#include "libsudoku/read/find.h"

enum sudoku_status sudoku_map_symbols(const struct block *block,
                                      const struct sudoku_read_options *options,
                                      struct sudoku_grid *grid, struct sudoku_read_error *error);

#endif
