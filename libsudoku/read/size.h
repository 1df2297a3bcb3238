/* What the values say about the size of the grid that starts at the first row of the queue. */
#ifndef SUDOKU_READ_SIZE_H
#define SUDOKU_READ_SIZE_H

#include "libsudoku/read/margins.h"

/* Whether its width, which is a square, makes it a small grid and not a row of a large one. The
 * verdict covers `*count` rows. */
enum verdict sudoku_judge_one_line(struct rows *rows, struct format format, int *count);

/* Whether it is a row of a grid above the size limit, and not the whole grid that its length would
 * allow. */
bool sudoku_judge_oversize(struct rows *rows);

/* For a grid that the fast path has read: whether its values alone would make the two judgements
 * above take it for one line, or for rows. `wrong` of them are out of range. */
bool sudoku_is_surely_one_line(const struct sudoku_grid *grid, int wrong);
bool sudoku_is_surely_rows(const struct sudoku_grid *grid);

/* `one_liners` is the number of rows, from the first of the queue on, that were each taken for a
 * whole grid. If it is 0, the rows make one grid together, or are too few for one. */
enum sudoku_status sudoku_confirm_size(struct rows *rows, struct format format, int one_liners,
                                       struct sudoku_read_error *error);

#endif
