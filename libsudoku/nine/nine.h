/* The fast solver for 9x9 puzzles. docs/vector.md says how it works. */
#ifndef SUDOKU_NINE_H
#define SUDOKU_NINE_H

#include "libsudoku/solve.h"
#include "libsudoku/verdict.h"

/* sudoku_solve for 81 cells. It allocates nothing and cannot fail; the search's `solver` and
 * `order` are ignored. */
void sudoku_nine_solve(const uint8_t *cells, const struct sudoku_search *search, uint8_t *solution,
                       struct sudoku_outcome *outcome);

/* The same with a choice of kernel. Both make the same guesses and find the same solutions. */
void sudoku_nine_solve_with(enum sudoku_kernel kernel, const uint8_t *cells,
                            const struct sudoku_search *search, uint8_t *solution,
                            struct sudoku_outcome *outcome);

#endif
