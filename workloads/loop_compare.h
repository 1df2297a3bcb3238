/* Checks that two builds of a loop give the same answer, before their times are compared. A loop
 * that has no `verify` is otherwise compared only with itself. */
#ifndef WORKLOADS_LOOP_COMPARE_H
#define WORKLOADS_LOOP_COMPARE_H

#include <stdint.h>

#include "harness/results/case.h"

/* Runs the loop of each case once on one thread, with that seed, and sets `*differ` if their
 * outputs differ. Loops that both have a `verify` are left to it. A run may take `timeout` seconds,
 * or any time if that is 0. Returns an exit status. */
int loops_compare_outputs(const struct bench_case *old, const struct bench_case *new, uint64_t seed,
                          double timeout, bool *differ);

#endif
