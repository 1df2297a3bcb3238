/* The workloads that the benchmark offers. The halves of them that run are in runners.h. */
#ifndef WORKLOADS_REGISTRY_H
#define WORKLOADS_REGISTRY_H

#include "harness/sweep.h"
#include "harness/workload.h"

extern const struct workload check_workload, batch_workload, repair_workload, solve_workload,
    empty_workload, tally_workload, loop_workload, program_workload;

/* Their sweeps, from sweeps.c. The array ends with a sweep that has no name. */
extern const struct sweep bench_sweeps[];

/* Lists those workloads, and the columns of the CSV files, for the harness. */
extern const struct schema bench_schema;

#endif
