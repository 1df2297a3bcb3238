/* The suite of tests that every strategy must pass. It runs the built-in workloads on seeded grids
 * of several sizes, and has the reference judge every answer. */
#ifndef WORKLOADS_SUDOKU_CONFORMANCE_H
#define WORKLOADS_SUDOKU_CONFORMANCE_H

#include "workloads/sudoku/tasks.h"

/* The size of the largest grid that the suite uses. */
enum { CONFORMANCE_LARGEST = 25 };

/* The progress and the outcome of the suite. It holds no pointers, so another process can watch it
 * through shared memory, and can read it after a crash. */
struct conformance {
    atomic_long runs; /* how many runs have begun */
    char stage[320];  /* describes the latest run */
    struct sudoku_shape shape;
    int cell_count; /* how many of `values` hold that run's grid; 0 if it had none */
    int64_t values[CONFORMANCE_LARGEST * CONFORMANCE_LARGEST];
    char fault[128]; /* why the suite stopped */
    bool wrong; /* whether the fault is a wrong answer, as against a lack of threads or memory */
};

/* Tests `strategy`, and keeps `suite` up to date. If `threads` is 0, it tries several numbers of
 * threads. `rounds` multiplies the number of grids. Returns false at the first fault, and may then
 * leave the strategy open. */
bool conformance_run(struct conformance *suite, const struct strategy *strategy, int threads,
                     int rounds, uint64_t seed);

#endif
