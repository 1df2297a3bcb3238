/* The fast solver for 9x9 puzzles. docs/vector.md says how it works. */
#ifndef SUDOKU_NINE_H
#define SUDOKU_NINE_H

#include "libsudoku/solve.h"
#include "libsudoku/verdict.h"

/* The `stall_guesses` of `auto`. It is about twice what the hardest published puzzles take, and
 * costs about as much as a call of the fallback. */
enum { SUDOKU_NINE_STALL_GUESSES = 1024 };

static inline bool sudoku_nine_serves(struct sudoku_shape shape, enum sudoku_solver solver)
{
    return shape.size == 9 && solver == SUDOKU_SOLVER_AUTO;
}

struct sudoku_nine_solver {
    enum sudoku_kernel kernel; /* both make the same guesses and find the same solutions */
    int stall_guesses;         /* it hands over after so many without a solution; at least 1 */
    /* The slower and stronger method to hand over to. It has the contract of sudoku_solve. */
    enum sudoku_status (*fallback)(struct sudoku_shape shape, const uint8_t *cells,
                                   const struct sudoku_search *search, uint8_t *solution,
                                   struct sudoku_outcome *outcome);
};

/* sudoku_solve for 81 cells. Only the fallback allocates or can fail, and only it is given the
 * search's `solver` and `order`. */
enum sudoku_status sudoku_nine_solve(struct sudoku_nine_solver solver, const uint8_t *cells,
                                     const struct sudoku_search *search, uint8_t *solution,
                                     struct sudoku_outcome *outcome);

/* Where the search would guess next. */
struct sudoku_nine_branch {
    int surplus; /* candidates beyond one a cell; if 0, the puzzle is solved and has no branch */
    int cell;    /* in reading order */
    unsigned digits; /* its candidates, digit d as bit d-1 */
};

/* Makes the deductions that the search makes before a guess, and fills in the cells that they
 * decide. False, with `cells` unchanged, if they refute the puzzle. */
bool sudoku_nine_deduce(uint8_t *cells, struct sudoku_nine_branch *branch);

#endif
