/* A metric is a figure that is recorded beside the time. Its columns, and how it is summarised and
 * read back, follow from this declaration. */
#ifndef HARNESS_METRIC_H
#define HARNESS_METRIC_H

#include <stdbool.h>

#include "harness/results/shares.h"

struct metric {
    const char *column; /* its name ends in its unit, if it has one */
    enum reduction { REDUCE_MEDIAN, REDUCE_MEAN, REDUCE_MAX } reduction; /* for the summary */
    bool in_runs, in_summary;                                            /* the CSVs that hold it */
    bool counts_work; /* a speed-up is not the threads' own if this differs from the baseline's */
};

/* A workload declares the metrics of each run, up to this many. */
enum { MOST_RUN_METRICS = 3 };

/* The harness measures these for each trial. */
enum trial_metric {
    METRIC_CPU,
    METRIC_SWITCHES,
    METRIC_SETUP,
    METRIC_MEMORY,
    METRIC_FIRST,
    METRIC_ROUND_TRIP,
    METRIC_IN_TASKS, /* these three are a traced trial's struct task_time */
    METRIC_MOST_IN_TASKS,
    METRIC_TASKS,
    METRIC_SHARES, /* the first of an explained trial's, by enum share */
    TRIAL_METRIC_COUNT = METRIC_SHARES + SHARE_COUNT
};

extern const struct metric trial_metrics[TRIAL_METRIC_COUNT];

#endif
