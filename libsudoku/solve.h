/* The solvers. Each runs on the calling thread, in under 256 KB of stack. To share one puzzle among
 * many threads, either cut it with sudoku_split, or give each thread's search another `order`. */
#ifndef SUDOKU_SOLVE_H
#define SUDOKU_SOLVE_H

#include "grid.h"
#include "stop.h"

SUDOKU_API_BEGIN

enum sudoku_solver {
    SUDOKU_SOLVER_AUTO,      /* the fastest for the puzzle */
    SUDOKU_SOLVER_BRUTE,     /* plain backtracking */
    SUDOKU_SOLVER_DLX,       /* Knuth's Dancing Links */
    SUDOKU_SOLVER_PROPAGATE, /* singles, locked candidates, then depth-first search */
    SUDOKU_SOLVER_SAT,       /* clause learning by CaDiCaL */
};

struct sudoku_search {
    enum sudoku_solver solver;
    uint64_t limit; /* Stop at this many solutions: 1 to solve, UINT64_MAX to count them all. */
    /* Selects the order of the search's decisions. Searches that race on one puzzle should each
     * have another value; see sudoku_search_races. */
    unsigned order;
    /* Give up, unfinished, after a counted effort of about 100 microseconds. At 9x9,
     * SUDOKU_SOLVER_AUTO does not give up before it has found a solution or shown that there is
     * none. */
    bool brief;
    struct sudoku_stop stop;
};

struct sudoku_outcome {
    uint64_t solutions; /* The number of solutions found, which is at most the limit. */
    uint64_t guesses;   /* The number of branch points in the search. Clause learning adds none. */
    /* True if the search reached the limit, or showed that there are no more solutions. False if it
     * was stopped or gave up. */
    bool finished;
};

/* Searches the puzzle in `cells`, and writes the first solution that it finds to `solution`. Clues
 * that clash or are out of range give no solution. Returns SUDOKU_UNSUPPORTED for a size above
 * SUDOKU_MAX_SEARCH_SIZE, or for a solver that is not available. */
enum sudoku_status sudoku_solve(struct sudoku_shape shape, const uint8_t *cells,
                                const struct sudoku_search *search, uint8_t *solution,
                                struct sudoku_outcome *outcome);

/* Returns true, except for SUDOKU_SOLVER_SAT in a build without CaDiCaL. */
bool sudoku_solver_available(enum sudoku_solver solver);

/* Returns true if several threads do this search best by racing: each searches the whole puzzle
 * with another `order`, until one finishes. Otherwise they should share the subtrees of
 * sudoku_split. */
bool sudoku_search_races(struct sudoku_shape shape, const struct sudoku_search *search);

/* Cuts a puzzle breadth-first into at most `most` (at least 1) puzzles, such that each of its
 * solutions solves exactly one of them. They are stored back to back in `subtrees`, which has room
 * for `most` grids, in the order in which a depth-first search would meet them. A count of 0 means
 * that there is no solution. The cut deduces no more than the search's solver would, so that it
 * does not do a weak solver's work for it. If the search's `stop` ends it early, there are fewer
 * subtrees, but they still cover every solution. */
enum sudoku_status sudoku_split(struct sudoku_shape shape, const uint8_t *cells,
                                const struct sudoku_search *search, size_t most, uint8_t *subtrees,
                                size_t *count);

SUDOKU_API_END

#endif
