/* The search methods behind sudoku_solve. Each reports through its run, and sets
 * `outcome.finished` when it has reached the limit or ruled out any more solutions. */
#ifndef SUDOKU_SOLVE_METHODS_H
#define SUDOKU_SOLVE_METHODS_H

#include "libsudoku/solve/board.h"
#include "libsudoku/solve/formula.h"
#include "libsudoku/solve/run.h"

enum { SUDOKU_MOST_BY_SWAPS = 128 }; /* the highest limit that sudoku_swap can reach */

/* These two take clues that are in range and do not clash. */
enum sudoku_status sudoku_brute(struct sudoku_shape shape, const uint8_t *cells,
                                struct sudoku_run *run);
enum sudoku_status sudoku_dlx(struct sudoku_shape shape, const uint8_t *cells,
                              struct sudoku_run *run);

/* The rest take a board on which deduction has found no contradiction, and leave it as it was. */
void sudoku_propagate(struct sudoku_board *board, struct sudoku_run *run);
void sudoku_swap(const struct sudoku_board *board, struct sudoku_run *run);

/* Clause learning, here or by CaDiCaL, on the formula of a board that is not yet solved. */
enum sudoku_status sudoku_learn(const struct sudoku_board *board,
                                const struct sudoku_formula *formula, struct sudoku_run *run);
enum sudoku_status sudoku_sat(const struct sudoku_board *board,
                              const struct sudoku_formula *formula, struct sudoku_run *run);

#endif
