/* The search methods behind sudoku_solve. Each reports through its run, and sets
 * `outcome.finished` when it has reached the limit or ruled out any more solutions. */
#ifndef SUDOKU_SOLVE_METHODS_H
#define SUDOKU_SOLVE_METHODS_H

#include "libsudoku/solve/board.h"
#include "libsudoku/solve/formula.h"
#include "libsudoku/solve/run.h"

enum { SUDOKU_MAX_SWAP_SOLUTIONS = 128 }; /* The most solutions that sudoku_swap can find. */

/* Plain backtracking and Dancing Links. The clues must be in range and must not clash. */
void sudoku_brute(struct sudoku_shape shape, const uint8_t *cells, struct sudoku_run *run);
void sudoku_dlx(struct sudoku_shape shape, const uint8_t *cells, struct sudoku_run *run);

/* Depth-first search with deduction, and local search. These and the methods below take a board on
 * which deduction has found no contradiction, and leave it as it was. */
void sudoku_propagate(struct sudoku_board *board, struct sudoku_run *run);
void sudoku_swap(const struct sudoku_board *board, struct sudoku_run *run);

/* Clause learning, by our own solver or by CaDiCaL, on the formula of a board that is not yet
 * solved. The second exists only in a build that has CaDiCaL. */
void sudoku_learn(const struct sudoku_board *board, const struct sudoku_formula *formula,
                  struct sudoku_run *run);
void sudoku_sat(const struct sudoku_board *board, const struct sudoku_formula *formula,
                struct sudoku_run *run);

#endif
