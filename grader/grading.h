/* Runs somebody else's validator on every test case, and collects its answers and its use of
 * threads. assess.h then decides what it passed.
 *
 * In all the headers of grader/, a function that returns an int returns 0, or else says what went
 * wrong with `fail` and returns that exit status. */
#ifndef GRADER_GRADING_H
#define GRADER_GRADING_H

#include <stdio.h>

#include "grader/cases.h"
#include "grader/thread_tracker.h"

enum { ANY_THREADS = -1, MAX_HANGS = 3 };

/* The ways in which a grid can be written for the program. */
enum grid_layout { LAYOUT_GRID, LAYOUT_LINE, LAYOUT_CSV, LAYOUT_TSV };

struct grade_request {
    char **command;         /* the program and its arguments as typed, ending with NULL */
    const char *extra_file; /* a second name under which to write each grid, or NULL */
    enum grid_layout layout;
    struct answer_rules rules;
    int expected_threads; /* a number of threads, or ANY_THREADS */
    double timeout;       /* the seconds allowed for each grid, or 0 for no limit */
    uint64_t seed;
};

struct grading {
    const struct grade_request *request;
    struct case_list list; /* the cases that ran */
    int hangs;             /* how often the program had to be stopped; grading ends at MAX_HANGS */
    struct thread_use threads;
    /* The program's median time, over the cases in which it exited and its threads were not
     * delayed. It is NAN if there were none. */
    double median_ns;
};

/* Runs the cases, and fills in `grading`. It forks, and returns only in the child, as
 * supervisor_start explains. Call grading_free even after a failure. */
int grading_run(struct grading *grading, const struct grade_request *request);
void grading_free(struct grading *grading);

/* Writes a grid exactly as the program is given it. */
void write_in_layout(FILE *out, enum grid_layout layout, const struct sudoku_grid *grid);

#endif
