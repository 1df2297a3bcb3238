/* The sweeps of every workload: the families of cases that the suites and `breakeven` measure, with
 * the titles and captions of their figures. harness/sweep.h explains the fields. */
#ifndef WORKLOADS_SWEEPS_H
#define WORKLOADS_SWEEPS_H

#include "harness/sweep.h"

/* The array ends with a sweep that has no name. */
extern const struct sweep bench_sweeps[];

#endif
