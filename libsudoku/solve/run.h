/* Every search keeps count here of the solutions that it has found and the effort that it has
 * spent. Effort is counted in steps of very roughly a nanosecond and never timed, so a search with
 * a bound on its effort ends at the same point on every machine.
 *
 * The run also owns the arrays that its methods allocate, so that no method has to free them, or to
 * pass a lack of memory up to its caller. */
#ifndef SUDOKU_SOLVE_RUN_H
#define SUDOKU_SOLVE_RUN_H

#include "libsudoku/solve.h"

enum { SUDOKU_STEPS_PER_POLL = 100000 };
enum { SUDOKU_MOST_ARRAYS = 16 }; /* Clause learning needs the most, which is 14. */

struct sudoku_run {
    struct sudoku_search search;
    struct sudoku_outcome outcome;
    uint8_t *solution; /* The first solution is written here. */
    /* The steps taken so far, and the most that are allowed. */
    uint64_t spent, allowance;
    uint64_t next_poll; /* The value of `spent` at which to check again for a stop request. */
    bool stopped;
    void *arrays[SUDOKU_MOST_ARRAYS]; /* sudoku_solve frees these when the search is over. */
    int array_count;
    bool out_of_memory; /* A method that finds this set must return at once. */
};

/* Hands the result of malloc or calloc to the run, and returns it. If it is NULL, this sets
 * `out_of_memory`, so one test of that flag serves for several allocations. */
static inline void *sudoku_run_own(struct sudoku_run *run, void *array)
{
    run->out_of_memory |= !array;
    return run->arrays[run->array_count++] = array;
}

/* Records some effort. Returns false if the search must now end unfinished. */
static inline bool sudoku_run_spend(struct sudoku_run *run, uint64_t steps)
{
    run->spent += steps;
    if (run->spent >= run->next_poll && !run->stopped) {
        run->next_poll = run->spent + SUDOKU_STEPS_PER_POLL;
        run->stopped = sudoku_stop_requested(run->search.stop);
    }
    return !run->stopped && run->spent <= run->allowance;
}

/* Returns whether the solution about to be counted is the one to write to `solution`. */
static inline bool sudoku_run_wants_grid(const struct sudoku_run *run)
{
    return run->outcome.solutions == 0;
}

/* Counts a solution. Returns false if the search has reached its limit, and must end. */
static inline bool sudoku_run_count(struct sudoku_run *run)
{
    run->outcome.finished = ++run->outcome.solutions >= run->search.limit;
    return !run->outcome.finished;
}

#endif
