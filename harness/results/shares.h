/* Where the CPUs' time in a run went. With P CPUs in use, T the run's time, S that of the baseline,
 * and u the time that each CPU spent in tasks:
 *
 *     P T  =  S  +  (sum u - S)  +  (P max u - sum u)  +  P (T - max u)
 *            work    contention         imbalance            dispatch
 *
 * Reading clocks distorts short runs, so u comes from traced runs, and S and T from others. */
#ifndef HARNESS_SHARES_H
#define HARNESS_SHARES_H

#include <stddef.h>

#include "harness/runtime/trace.h"

enum share { SHARE_WORK, SHARE_CONTENTION, SHARE_IMBALANCE, SHARE_DISPATCH, SHARE_COUNT };

/* In nanoseconds. */
struct task_time {
    double sum, most; /* of u */
    double tasks;     /* how many were traced */
};

/* From the spans of a run that took `wall_ns`, which it sorts. A CPU is in tasks while any of its
 * workers is, so workers may outnumber CPUs. A run may hold several jobs, and the time outside them
 * counts as work of one CPU. */
struct task_time task_time_of(struct span *spans, size_t count, double wall_ns);

/* The shares add up to 1. All are NAN if the run is too short to split. */
void shares_of(struct task_time traced, double run_ns, double baseline_ns, int cpus,
               double shares[SHARE_COUNT]);

#endif
