/* Cases that are measured together, and how much of each. Functions that return int give an exit
 * status, unless they say otherwise. */
#ifndef HARNESS_EXPERIMENT_H
#define HARNESS_EXPERIMENT_H

#include "harness/experiment/inputs.h"
#include "harness/experiment/load.h"
#include "harness/trial/trial.h"

enum { DEFAULT_TRIALS = 20 };

/* How much to measure of one case. The limits are in seconds, and 0 for none. */
struct effort {
    int runs;
    int trial_factor; /* if above 1, it gets that many times the experiment's trials */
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
    bool of_a_sweep; /* the user did not choose it, so it needs no warning */
    bool explained;  /* its time is to be split into shares */
    int copy_of;     /* the number of the case whose runs this one traces for that; else 0 */
    double spent;    /* seconds so far */
};

/* Start from {.trials, .seed, .results.schema}. */
struct experiment {
    int trials;
    uint64_t seed;
    double precision; /* percent; if not 0, rounds go on after `trials` until it is reached */
    struct results results;
    struct plan *plans; /* one for each record */
    struct input_file *inputs;
    const char *stage; /* optional: what the progress bar says is going on */
    int measured;      /* records that earlier runs have dealt with */
    int rounds;        /* that those runs took */
    double steps_per_ns;
    struct placement placements[PIN_NONE + 1]; /* for each policy; {0} where there is none */
    struct load load;
    json_t *warnings; /* optional: an array to which workloads add theirs */
    bool crowded;     /* other processes have been keeping a CPU busy */
    bool interrupted;
};

void experiment_add(struct experiment *experiment, const struct bench_case *asked, int slot,
                    const struct plan *plan);

/* Adds case `index` again, with another value on an axis that its input does not depend on, or on
 * none if that is NULL. */
void experiment_add_like(struct experiment *experiment, int index, const struct axis *axis,
                         int value);

/* Makes what the cases that are not yet measured need: their inputs, their CPUs, and the length of
 * a grain. */
int experiment_prepare(struct experiment *experiment);

/* The number of trials among which a case's runs are shared. */
int experiment_trials_of(const struct experiment *experiment, int index);

/* For a prepared case, in a round that counts from 0 in each call of experiment_run. */
struct trial_request experiment_trial_request(const struct experiment *experiment, int index,
                                              int round);

/* Adds a trial that has ended to its case's record. */
void experiment_absorb(struct experiment *experiment, int index, const struct live_trial *trial,
                       int round);

/* Measures the cases that were added since the last call, and summarises all. A case that fails
 * does not stop the others, and an interruption leaves the finished trials: those show in the
 * records and in `interrupted`, not in the status. */
int experiment_run(struct experiment *experiment);

/* The exit status that the records call for. */
int experiment_status(const struct experiment *experiment, bool timeouts_expected);

void experiment_free(struct experiment *experiment);

#endif
