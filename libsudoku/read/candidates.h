/* What solvers write into a 9x9 or smaller grid besides its values. A cell with one candidate has
 * that value, and a cell with several is blank. */
#ifndef SUDOKU_READ_CANDIDATES_H
#define SUDOKU_READ_CANDIDATES_H

#include "libsudoku/read/row.h"

/* Reduces a row to 81 cells if it has HoDoKu's + before the digits that were placed, or nine places
 * for the candidates of each cell. `size` is the user's, or 0. */
void sudoku_reduce_marks(struct row *row, int size);

/* Whether each digit has the place among nine that it would have as a candidate. */
bool sudoku_are_candidates(const struct cell *cells, int count);

/* Whether the values that are out of range are all lists of candidates, such as 169. */
bool sudoku_has_pencil_marks(const struct sudoku_grid *grid);

#endif
