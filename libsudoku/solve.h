/* The solvers. Each runs on the calling thread, in under 256 KB of stack; sudoku_split and the
 * `order` of a search are the means to share one puzzle among many threads. */
#ifndef SUDOKU_SOLVE_H
#define SUDOKU_SOLVE_H

#include "grid.h"
#include "stop.h"

SUDOKU_API_BEGIN

enum sudoku_solver {
    SUDOKU_SOLVER_AUTO,      /* the fastest for the puzzle */
    SUDOKU_SOLVER_BRUTE,     /* plain backtracking */
    SUDOKU_SOLVER_DLX,       /* Knuth's Dancing Links */
    SUDOKU_SOLVER_PROPAGATE, /* singles, cross-checks, then depth-first search */
    SUDOKU_SOLVER_SAT,       /* clause learning by CaDiCaL */
};

struct sudoku_search {
    enum sudoku_solver solver;
    uint64_t limit; /* stop at this many solutions: 1 to solve, UINT64_MAX to count them all */
    unsigned order; /* searches that race on one puzzle differ in this; see sudoku_search_races */
    bool brief;     /* give up, unfinished, after a counted effort of about 100 microseconds; but
                     * at 9x9, auto first goes on to a solution or a refutation */
    struct sudoku_stop stop;
};

struct sudoku_outcome {
    uint64_t solutions; /* found, at most the limit */
    uint64_t guesses;   /* branch points of the search; clause learning adds none */
    bool finished;      /* it reached the limit or ruled out any more; false if it was stopped */
};

/* Searches the puzzle in `cells`, and writes the first solution that it finds to `solution`. Clues
 * that clash or are out of range give no solution. SUDOKU_UNSUPPORTED above SUDOKU_MAX_SEARCH_SIZE,
 * or for a solver that is not available. */
enum sudoku_status sudoku_solve(struct sudoku_shape shape, const uint8_t *cells,
                                const struct sudoku_search *search, uint8_t *solution,
                                struct sudoku_outcome *outcome);

/* False for SUDOKU_SOLVER_SAT in a build without CaDiCaL. */
bool sudoku_solver_available(enum sudoku_solver solver);

/* Whether many threads serve this search best by racing on the whole puzzle, each with another
 * `order`, until any one finishes. Otherwise they share the subtrees of sudoku_split. */
bool sudoku_search_races(struct sudoku_shape shape, const struct sudoku_search *search);

/* Cuts a puzzle breadth-first into at most `most` (at least 1) puzzles, such that each of its
 * solutions solves exactly one of them. They are stored back to back in `subtrees`, which has room
 * for `most` grids, in the order in which a depth-first search would meet them. A count of 0 means
 * that there is no solution. The cut deduces no more than the search's solver would, so that it
 * does not do a weak solver's work for it. A stop leaves the cut coarser, but whole. */
enum sudoku_status sudoku_split(struct sudoku_shape shape, const uint8_t *cells,
                                const struct sudoku_search *search, size_t most, uint8_t *subtrees,
                                size_t *count);

SUDOKU_API_END

#endif
