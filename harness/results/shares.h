/* Splits the CPUs' time in a run into four shares. Let P be the number of CPUs in use, T the time
 * of the run, S the time of the baseline, and u the time that each CPU spent in tasks. Then:
 *
 *     P T  =  S  +  (sum u - S)  +  (P max u - sum u)  +  P (T - max u)
 *            work    contention         imbalance            dispatch
 *
 * Reading the clock for each task distorts a short run. So only u comes from traced runs, and S and
 * T come from untraced ones. */
#ifndef HARNESS_SHARES_H
#define HARNESS_SHARES_H

#include <stddef.h>

#include "harness/runtime/trace.h"

enum share { SHARE_WORK, SHARE_CONTENTION, SHARE_IMBALANCE, SHARE_DISPATCH, SHARE_COUNT };

/* The time that the CPUs spent in tasks during one traced run. */
struct task_time {
    double sum;   /* sum u, in nanoseconds */
    double most;  /* max u, in nanoseconds */
    double tasks; /* the number of tasks that were traced */
};

/* Adds up the spans of a run that took `wall_ns`, and sorts them on the way. A CPU counts as being
 * in tasks while any of its workers is, so there may be more workers than CPUs. A run may hold
 * several jobs, and the time between them counts as the work of one CPU. */
struct task_time task_time_of(struct span *spans, size_t count, double wall_ns);

/* Fills in `shares`, which add up to 1. They are all NAN if the run is so short that tracing would
 * have changed it. */
void shares_of(struct task_time traced, double run_ns, double baseline_ns, int cpus,
               double shares[SHARE_COUNT]);

#endif
