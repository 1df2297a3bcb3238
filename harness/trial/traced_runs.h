/* Reads the trace of each run of a traced trial. `explain` needs to know how long the CPUs spent in
 * tasks, and a timeline needs the spans of one typical run. */
#ifndef HARNESS_TRACED_RUNS_H
#define HARNESS_TRACED_RUNS_H

#include "harness/trial/trial.h"

/* Start from {0}. */
struct traced_runs {
    size_t count;
    /* The parts of each run's struct task_time. The three arrays share one allocation. */
    double *in_tasks_ns, *most_in_tasks_ns, *tasks;
};

/* Reads the trace of the report's latest sample, and keeps its spans if that sample is typical. */
void traced_runs_add(struct traced_runs *runs, struct trace *trace, struct trial_report *report);

/* Gives the trial the median of each part, if any run was traced, and frees the arrays. */
void traced_runs_finish(struct traced_runs *runs, struct trial *trial);

#endif
