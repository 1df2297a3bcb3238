/* Solves puzzles with a team of workers. Several puzzles are shared out whole. A single puzzle is
 * either cut into subtrees of its search, or given to every worker in a race. */
#ifndef WORKLOADS_SUDOKU_SOLVE_H
#define WORKLOADS_SUDOKU_SOLVE_H

#include "harness/runtime/work.h"
#include "libsudoku/solve.h"
#include "workloads/sudoku/tasks.h"

enum { DEFAULT_SOLVE_SECONDS = 60, SOLVER_STACK = 1 << 20 };

enum solve_status { SOLVE_PENDING, SOLVE_SOLVED, SOLVE_UNSOLVABLE, SOLVE_TIMEOUT, SOLVE_NO_MEMORY };

/* How a puzzle was solved: by the calling thread alone, whole by one worker, in subtrees that the
 * workers shared, or in a race in which each worker searched it in a different order. */
enum solve_method { METHOD_CALLER, METHOD_WHOLE, METHOD_SUBTREES, METHOD_RACE };

/* The names of the solvers, in a list that ends with NULL. */
extern const char *const solver_names[];

struct solve_options {
    enum sudoku_solver solver;
    uint64_t limit; /* the search stops once it has found this many solutions */
    double timeout; /* the seconds that each puzzle may take; 0 for no limit */
};

struct answer {
    enum solve_status status;
    enum solve_method method;
    int worker; /* the worker that found the solution, or NOBODY */
    uint64_t solutions, guesses;
    int64_t time_ns;
};

struct solve {
    struct work work;
    struct solve_options options;
    struct sudoku_shape shape;
    enum solve_method method;
    /* The grids that the tasks of this run search. A piece is a whole puzzle, a subtree, or one
     * entrant in a race. All the entrants search the first grid. */
    const uint8_t *puzzles;
    int pieces, most_subtrees;
    uint8_t *subtrees;

    struct answer *answers; /* the answer to each puzzle, written by the worker that takes it */
    uint8_t *solutions;     /* the solution of each puzzle, written by the same worker */

    /* These fields are used when the workers share one puzzle. */
    int64_t deadline;
    pthread_mutex_t lock; /* guards answers[0], the first solution, and the two counts below */
    int pieces_finished, pieces_stopped;
};

/* Prepares runs of up to `most_puzzles` puzzles. The team's stacks must have SOLVER_STACK bytes.
 * Returns NULL when memory runs out. solve_free accepts NULL. */
struct solve *solve_new(struct team *team, struct sudoku_shape shape, int most_puzzles,
                        const struct solve_options *options);
void solve_free(struct solve *solve);

/* Solves `count` puzzles that lie back to back, and fills `answers` and `solutions`. Returns 0 or
 * an errno value. A puzzle that has no solution, or takes too long, is not an error. */
int solve_run(struct solve *solve, const uint8_t *puzzles, int count);

/* Solves a puzzle on the calling thread. */
struct answer solve_alone(struct sudoku_shape shape, const uint8_t *puzzle,
                          const struct solve_options *options, uint8_t *solution);

/* If the solver is `auto`, tries a puzzle on the calling thread for a few microseconds. Returns
 * true if that was enough to solve it, or to show that it has no solution. */
bool solve_briefly(struct sudoku_shape shape, const uint8_t *puzzle,
                   const struct solve_options *options, uint8_t *solution, struct answer *answer);

/* CaDiCaL aborts when memory runs out, because its C interface gives no way to catch an exception.
 * After this call, any abort prints a message and exits with EXIT_UNFINISHED instead. */
void guard_cadical(void);

#endif
