/* These functions use the values to decide the size of the grid that starts at the first row of
 * the queue. */
#ifndef SUDOKU_READ_SIZE_H
#define SUDOKU_READ_SIZE_H

#include "libsudoku/read/margins.h"

/* Judges whether the first row, whose width is a square, is a small grid and not a row of a
 * large one. The answer holds for the first `*count` rows. */
enum evidence sudoku_judge_one_line(struct rows *rows, struct format format, int *count);

/* Tells whether the first row belongs to a grid above the size limit, although its length would
 * allow it to be a whole grid. */
bool sudoku_is_oversize_row(struct rows *rows);

/* These tell the fast path whether the values of a grid are enough for the two functions above
 * to take it for one line, or for rows. `wrong` of the values are out of range. */
bool sudoku_is_surely_one_line(const struct sudoku_grid *grid, int wrong);
bool sudoku_is_surely_rows(const struct sudoku_grid *grid);

/* Refuses a table whose values show that it is no grid. `one_liners` is the number of rows that
 * were each taken for a whole grid. If it is 0, the rows make one grid together, or are too few
 * for one. */
enum sudoku_status sudoku_confirm_size(struct rows *rows, struct format format, int one_liners,
                                       struct sudoku_read_error *error);

#endif
