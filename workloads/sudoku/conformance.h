/* The suite that every strategy must pass: each workload, on seeded grids of several sizes, with
 * every answer judged by the reference. */
#ifndef WORKLOADS_SUDOKU_CONFORMANCE_H
#define WORKLOADS_SUDOKU_CONFORMANCE_H

#include "workloads/sudoku/tasks.h"

enum { CONFORMANCE_LARGEST = 25 };

/* Holds no pointers, so that another process can watch it, and read it after a crash. */
struct conformance {
    atomic_long runs; /* so far */
    char stage[320];  /* what the last run did */
    struct sudoku_shape shape;
    int cell_count; /* 0 if that run had no grid */
    int64_t values[CONFORMANCE_LARGEST * CONFORMANCE_LARGEST];
    char fault[128]; /* why the suite stopped */
    bool wrong;      /* the fault is a wrong answer, not a want of threads or memory */
};

/* `rounds` multiplies the number of grids. False at the first fault. */
bool conformance_run(struct conformance *record, const struct strategy *strategy, int threads,
                     int rounds, uint64_t seed);

#endif
