/* Describes the workload that measures a user's loop, which is a plug-in written against loop.h. It
 * runs in loop_runner.c. */
#ifndef WORKLOADS_USER_LOOP_H
#define WORKLOADS_USER_LOOP_H

#include "harness/workload.h"

/* Declares --param, which sets the loop's own parameters, and --cflags. */
extern const struct workload_options loop_options;

/* Returns whether the loop whose cases were added last has the hook `finish`. `values` are those of
 * loop_options. */
bool loop_has_finish(const void *values);

/* Returns the value of --cflags, or NULL. */
const char *loop_cflags(const void *values);

/* Checks that two builds of a loop give the same answer, before their times are compared. A loop
 * that has no `verify` is otherwise compared only with itself.
 *
 * Runs the loop of each case once on one thread, with that seed, and sets `*differ` if their
 * outputs differ. Loops that both have a `verify` are left to it. A run may take `timeout` seconds,
 * or any time if that is 0. Returns an exit status. */
int loops_compare_outputs(const struct bench_case *old, const struct bench_case *new, uint64_t seed,
                          double timeout, bool *differ);

#endif
