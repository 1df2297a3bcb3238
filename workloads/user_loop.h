/* The workload that measures a user's loop, which is a plug-in written against loop.h. */
#ifndef WORKLOADS_USER_LOOP_H
#define WORKLOADS_USER_LOOP_H

#include "harness/workload.h"

/* Declares --param, which sets the loop's own parameters. */
extern const struct workload_options loop_options;

/* Returns whether the loop whose cases were added last has the hook `finish`. `values` are those of
 * loop_options. */
bool loop_has_finish(const void *values);

#endif
