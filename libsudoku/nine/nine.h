/* The fast solver for 9x9 puzzles. The board's candidates fill nine vector registers, so one
 * operation reasons about all boxes and digits at once. board.h describes a round of deduction, and
 * search.c the guesses between rounds. A round redoes work that a queue of changes would skip, but
 * it has almost no branch to mispredict.
 *
 * Boxes exchange only their triads, the three cells that a box shares with a row or column. That
 * idea, and the word, come from Tom Dillon's tdoku (https://github.com/t-dillon/tdoku). */
#ifndef SUDOKU_NINE_H
#define SUDOKU_NINE_H

#include "libsudoku/solve.h"
#include "libsudoku/verdict.h"

/* The `stall_guesses` that the solver `auto` uses. It is about twice what the hardest published
 * puzzles need, and that many guesses cost about as much as one call of the fallback. */
enum { SUDOKU_NINE_STALL_GUESSES = 1024 };

static inline bool sudoku_nine_serves(struct sudoku_shape shape, enum sudoku_solver solver)
{
    return shape.size == 9 && solver == SUDOKU_SOLVER_AUTO;
}

struct sudoku_nine_solver {
    enum sudoku_kernel kernel; /* Both kernels make the same guesses and find the same solutions. */
    /* The solver calls its fallback after this many guesses without a solution. It must be at least
     * 1. */
    int stall_guesses;
    /* A slower but stronger solver, with the same contract as sudoku_solve. */
    enum sudoku_status (*fallback)(struct sudoku_shape shape, const uint8_t *cells,
                                   const struct sudoku_search *search, uint8_t *solution,
                                   struct sudoku_outcome *outcome);
};

/* Does what sudoku_solve does, for a 9x9 puzzle. Only the fallback allocates or can fail, and only
 * it is given the search's `solver` and `order`. */
enum sudoku_status sudoku_nine_solve(struct sudoku_nine_solver solver, const uint8_t *cells,
                                     const struct sudoku_search *search, uint8_t *solution,
                                     struct sudoku_outcome *outcome);

/* Where the search would guess next. */
struct sudoku_nine_branch {
    /* The number of candidates beyond one for each cell. If it is 0, the puzzle is solved, and the
     * other fields mean nothing. */
    int surplus;
    int cell;        /* The cell to guess at, numbered in reading order. */
    unsigned digits; /* That cell's candidates, with digit d as bit d-1. */
};

/* Makes the deductions that the search makes before a guess, and fills in the cells that they
 * decide. Returns false, with `cells` unchanged, if they show that there is no solution. */
bool sudoku_nine_deduce(uint8_t *cells, struct sudoku_nine_branch *branch);

#endif
