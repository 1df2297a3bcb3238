/* From --workload=./FILE.so and --param to cases. */
#ifndef WORKLOADS_LOOP_CASES_H
#define WORKLOADS_LOOP_CASES_H

#include "harness/workload.h"
#include "workloads/loop/plugin.h"

extern const struct workload_options loop_options;

int loop_add_cases(struct expansion *expansion, struct bench_case *draft);

/* Reads a case's `params` back, in the order in which the loop declares them. */
void loop_read_params(const struct bench_case *asked, long values[MOST_PARAMS]);

#endif
