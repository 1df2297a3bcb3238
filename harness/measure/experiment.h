/* Cases measured together: in rounds, each of which holds one trial of every case, shuffled. */
#ifndef HARNESS_EXPERIMENT_H
#define HARNESS_EXPERIMENT_H

#include "harness/measure/trial.h"

enum { DEFAULT_TRIALS = 20 };

/* How much to measure of one case. All but `runs` are in seconds, and 0 for none. */
struct effort {
    int runs;
    double timeout;
    double budget; /* for the case, which is marked if it runs out */
    double slice;  /* for each trial, as the usual way to end it */
};

/* Grids that one or more cases share. */
struct source {
    struct bench_case asked; /* any of those cases */
    struct error_kinds kinds;
    struct inputs inputs;
    bool from_file;
    int fd; /* 0 until they have been made and shared */
    struct source *next;
};

/* Start from {.trials, .seed}. */
struct experiment {
    int trials;
    uint64_t seed;
    struct results results;
    struct plan {
        struct effort effort;
        struct source *source;
        double spent; /* seconds */
    } * plans;        /* one for each record */
    struct source *sources;
    int measured; /* records that earlier runs have dealt with */
    double steps_per_ns;
    double seconds, others_seconds; /* of measuring, and of CPU that other processes took in it */
    bool interrupted;
};

/* A source like `wanted` that the experiment has, or else a new one. A file's is always new. */
struct source *experiment_source(struct experiment *experiment, const struct source *wanted);

void experiment_add(struct experiment *experiment, const struct bench_case *asked, int slot,
                    struct effort effort, struct source *source);

/* Takes a case out before it is measured. */
void experiment_drop(struct experiment *experiment, int index);

/* Makes the inputs of a case, and fills in all of its recipe but the runs and their limits. */
int experiment_trial_request(struct experiment *experiment, int index,
                             struct trial_request *recipe);

/* Measures the cases that were added since the last call, and summarises all. A case that fails
 * does not stop the others, and an interruption leaves the finished trials: those show in the
 * records and in `interrupted`, not in the status. */
int experiment_run(struct experiment *experiment);

/* The exit status that the records call for. */
int experiment_status(const struct experiment *experiment, bool timeouts_expected);

void experiment_free(struct experiment *experiment);

#endif
