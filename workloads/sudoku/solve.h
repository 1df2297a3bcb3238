/* Puzzles solved by a team: many shared out whole, or one cut among the workers. */
#ifndef WORKLOADS_SUDOKU_SOLVE_H
#define WORKLOADS_SUDOKU_SOLVE_H

#include "harness/results/axis.h"
#include "harness/runtime/work.h"
#include "libsudoku/solve.h"
#include "workloads/sudoku/tasks.h"

enum { DEFAULT_SOLVE_SECONDS = 60, SOLVER_STACK = 1 << 20 };

enum solve_status { SOLVE_PENDING, SOLVE_SOLVED, SOLVE_UNSOLVABLE, SOLVE_TIMEOUT, SOLVE_NO_MEMORY };

/* How the work on a puzzle was shared. */
enum solve_method { METHOD_CALLER, METHOD_WHOLE, METHOD_SUBTREES, METHOD_RACE };

/* The solvers' names, ended by NULL. */
extern const char *const solver_names[];

extern const struct axis solver_axis;

struct solve_options {
    enum sudoku_solver solver;
    uint64_t limit; /* solutions to look for */
    double timeout; /* seconds a puzzle; 0 for no limit */
};

struct answer {
    enum solve_status status;
    enum solve_method method;
    int worker; /* who found the solution, or NOBODY */
    uint64_t solutions, guesses;
    int64_t time_ns;
};

struct solve {
    struct work work;
    struct solve_options options;
    struct sudoku_shape shape;
    enum solve_method method;
    const uint8_t *puzzles; /* the pieces of this run: whole puzzles, subtrees or racers */
    int pieces, most_subtrees;
    uint8_t *subtrees;

    struct answer *answers; /* one for each puzzle, written by whoever takes it */
    uint8_t *solutions;     /* likewise */

    /* One puzzle among many workers. */
    int64_t deadline;
    uint8_t *scratch;     /* a solution for each worker */
    pthread_mutex_t lock; /* guards the first answer and solution, and these two */
    int pieces_finished, pieces_stopped;
};

struct solve *solve_new(struct team *team, struct sudoku_shape shape, int most_puzzles,
                        const struct solve_options *options);
void solve_free(struct solve *solve);

/* Solves `count` puzzles that lie back to back. */
int solve_run(struct solve *solve, const uint8_t *puzzles, int count);

/* Solves a puzzle on the calling thread. */
struct answer solve_alone(struct sudoku_shape shape, const uint8_t *puzzle,
                          const struct solve_options *options, uint8_t *solution);

/* Tries a puzzle on the calling thread for some microseconds, if the solver is `auto`. True if that
 * settled it. */
bool solve_briefly(struct sudoku_shape shape, const uint8_t *puzzle,
                   const struct solve_options *options, uint8_t *solution, struct answer *answer);

/* CaDiCaL aborts when memory runs out, since its C interface lets no exception be caught. For the
 * rest of the program, this makes an abort a message and EXIT_UNFINISHED. */
void guard_cadical(void);

#endif
