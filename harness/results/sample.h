/* The figures that a trial hands to its parent: a sample for each of its runs, and a struct trial
 * for the whole process. Any figure that was not measured is NAN. */
#ifndef HARNESS_SAMPLE_H
#define HARNESS_SAMPLE_H

#include <math.h>

#include "harness/results/shares.h"

/* A workload may declare up to this many metrics, which are recorded for each run. */
enum { MOST_RUN_METRICS = 3 };

/* The harness itself measures these metrics, once for each trial. */
enum trial_metric {
    METRIC_CPU,
    METRIC_SWITCHES,
    METRIC_SETUP,
    METRIC_MEMORY,
    METRIC_FIRST,
    METRIC_ROUND_TRIP,
    /* A traced trial stores the three fields of its struct task_time in these. */
    METRIC_IN_TASKS,
    METRIC_MOST_IN_TASKS,
    METRIC_TASKS,
    /* An explained trial stores its shares from here onward, in the order of enum share. */
    METRIC_SHARES,
    TRIAL_METRIC_COUNT = METRIC_SHARES + SHARE_COUNT
};

enum run_outcome { OUTCOME_OK, OUTCOME_TIMEOUT, OUTCOME_WRONG };

/* A sample is one row of the runs file. Runs that are too short for the clock are timed several at
 * once, and each figure is then their mean. */
struct sample {
    double wall_ns;
    double metrics[MOST_RUN_METRICS]; /* in the order that the workload declares them */
    enum run_outcome outcome;
    int turn; /* the turn in which it was measured, counted from 0 */
};

/* Returns the sample's time. A time-out is slower than any time, so that a median still counts it.
 */
static inline double sample_time(const struct sample *sample)
{
    return sample->outcome == OUTCOME_TIMEOUT ? INFINITY : sample->wall_ns;
}

/* A trial is what one process measured. */
struct trial {
    int round; /* counted from 0 */
    int runs;  /* the number of its samples */
    int inner; /* the number of runs in each sample */
    double median_ns,
        total_ns; /* the median and the sum of its samples; results_summarise sets them */
    double metrics[TRIAL_METRIC_COUNT];
};

/* These return a sample and a trial whose metrics are all NAN. */

static inline struct sample sample_new(double wall_ns)
{
    struct sample sample = {.wall_ns = wall_ns};
    for (int i = 0; i < MOST_RUN_METRICS; i++)
        sample.metrics[i] = NAN;
    return sample;
}

static inline struct trial trial_new(int round, int inner)
{
    struct trial trial = {.round = round, .inner = inner, .median_ns = NAN};
    for (int i = 0; i < TRIAL_METRIC_COUNT; i++)
        trial.metrics[i] = NAN;
    return trial;
}

#endif
