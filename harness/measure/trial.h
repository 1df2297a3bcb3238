/* A trial: one case, measured in a fresh process. The parent and the trial are the same program,
 * and talk through one struct in shared memory. */
#ifndef HARNESS_TRIAL_H
#define HARNESS_TRIAL_H

#include "harness/base/child.h"
#include "harness/results/results.h"
#include "harness/runtime/trace.h"
#include "workloads/sudoku/grid_set.h"

enum { ORDER_MOST_SPANS = 512 };

/* What a trial is asked to do. */
struct trial_request {
    struct bench_case asked;
    struct inputs inputs;
    int inputs_fd;
    int64_t grain_steps;
    double timeout; /* seconds for a plan, a puzzle, or any other run; 0 for no limit */
    int runs;
    size_t first_run; /* how many earlier trials have had, so that inputs are used in turn */
    double seconds;   /* end early once this has passed; 0 for never */
    bool traced;      /* record each run, and keep the spans of a typical one */
};

/* The trial writes all but the recipe. The parent reads them once it has ended, but for the pulse.
 */
struct trial_report {
    struct trial_request recipe;
    atomic_long pulse;
    bool finished, unpinned;
    int workers;
    char fault[128]; /* why it did not finish, or the first thing that was wrong */
    struct trial trial;
    int span_count;
    struct span spans[ORDER_MOST_SPANS];
    struct sample samples[];
};

/* Runs a trial, and returns its order, which the caller frees. If it did not finish, `fault` says
 * why. `tick` is as for a child. NULL if it was interrupted. */
struct trial_report *trial_launch(const struct trial_request *recipe, void (*tick)(void *),
                                  void *context);
void trial_report_free(struct trial_report *order);

/* The trial's own main. */
int trial_main(void);

#endif
