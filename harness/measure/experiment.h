/* Cases measured together: in rounds, each of which holds one trial of every case, shuffled. */
#ifndef HARNESS_EXPERIMENT_H
#define HARNESS_EXPERIMENT_H

#include "harness/measure/inputs.h"
#include "harness/measure/trial.h"

enum { DEFAULT_TRIALS = 20 };

/* How much to measure of one case. All but `runs` are in seconds, and 0 for none. */
struct effort {
    int runs;
    double timeout;
    double budget; /* for the case, which is marked if it runs out */
    double slice;  /* for each trial, as the usual way to end it */
};

/* How a case is to be measured. */
struct plan {
    struct effort effort;
    struct input_file *input; /* may be NULL */
    enum strategy_cut cut;    /* these two are its strategy's */
    unsigned flags;
    double spent; /* seconds so far */
};

/* Start from {.trials, .seed, .results.schema}. */
struct experiment {
    int trials;
    uint64_t seed;
    struct results results;
    struct plan *plans; /* one for each record */
    struct input_file *inputs;
    const char *stage; /* optional: what the progress bar says is going on */
    int measured;      /* records that earlier runs have dealt with */
    int rounds;        /* that those runs took */
    double steps_per_ns;
    double seconds, others_seconds; /* of measuring, and of CPU that other processes took in it */
    bool interrupted;
};

void experiment_add(struct experiment *experiment, const struct bench_case *asked, int slot,
                    const struct plan *plan);

/* Adds case `index` again, with another value on an axis that its input does not depend on. */
void experiment_add_like(struct experiment *experiment, int index, const struct axis *axis,
                         int value);

/* Takes a case out before it is measured. */
void experiment_drop(struct experiment *experiment, int index);

/* Makes the input of a case, and fills in all of its request but the runs and their limits. */
int experiment_trial_request(struct experiment *experiment, int index,
                             struct trial_request *request);

/* Measures the cases that were added since the last call, and summarises all. A case that fails
 * does not stop the others, and an interruption leaves the finished trials: those show in the
 * records and in `interrupted`, not in the status. */
int experiment_run(struct experiment *experiment);

/* The exit status that the records call for. */
int experiment_status(const struct experiment *experiment, bool timeouts_expected);

void experiment_free(struct experiment *experiment);

#endif
