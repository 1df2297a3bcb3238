/* What one word, or one character of a packed row, means as a cell. */
#ifndef SUDOKU_READ_CELL_H
#define SUDOKU_READ_CELL_H

#include "libsudoku/read/words.h"

enum parse { PARSE_CELL, PARSE_TOO_LARGE, PARSE_NO_CELL };

enum parse sudoku_parse_cell(struct span word, const struct sudoku_read_options *options,
                             struct cell *cell);

/* The same, where the word must be a cell. */
enum sudoku_status sudoku_expect_cell(struct span word, const struct sudoku_read_options *options,
                                      struct cell *cell, long line,
                                      struct sudoku_read_error *error);

#endif
