/* How a trial runs each workload. A lane holds the input and the answer of one run, so that several
 * runs can go back to back between two readings of the clock, and each still be verified. */
#ifndef WORKLOADS_SUDOKU_MEASURED_H
#define WORKLOADS_SUDOKU_MEASURED_H

#include "harness/measure/trial.h"
#include "harness/runtime/team.h"

/* What the lanes of a trial share. */
struct rig {
    const struct trial_request *recipe;
    struct team team;
    double timeout;    /* for now: it is short during the warm-up */
    double runs_alone; /* solves that were too quick to need the workers */
    uint8_t *ring; /* the inputs, and then from the first again, so that any batch is one piece */
    uint8_t *verdicts; /* the reference's, for each grid of the ring */
};

struct lane {
    struct rig *rig;
    void *work;
    struct sudoku_grid grid;
    size_t first;   /* the place in the ring where its batch starts */
    int unverified; /* runs since the last verification */
};

struct driver {
    bool repeats;                     /* whether a run can be too short for the clock */
    void *(*open)(struct lane *lane); /* returns its work, or NULL when memory runs out */
    void (*load)(struct lane *lane, size_t run); /* takes the input of that run */
    int (*run)(struct lane *lane);               /* the timed part */
    /* Fills in the sample, but for its time. Returns NULL, or what was wrong with the answer. */
    const char *(*verify)(struct lane *lane, struct sample *sample);
    void (*close)(struct lane *lane);
};

const struct driver *driver_for(const struct bench_case *asked);

/* Into how many pieces the case's work can be cut at most. */
int case_tasks(const struct bench_case *asked, struct sudoku_shape shape);

#endif
