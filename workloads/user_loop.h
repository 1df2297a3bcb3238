/* The workload that measures a user's loop, which is a plug-in written against loop.h. */
#ifndef WORKLOADS_USER_LOOP_H
#define WORKLOADS_USER_LOOP_H

#include "harness/workload.h"
#include "workloads/loop.h"

/* Declares --param, which sets the loop's own parameters. */
extern const struct workload_options loop_options;

/* Loads the plug-in at `path` into this process, which runs its constructors, and copies its
 * declaration to `loop`. The plug-in is never unloaded. If it cannot be loaded or breaks the
 * contract, this function returns false and writes the reason to `why`, which has `room` bytes. */
bool loop_load(struct bench_loop *loop, const char *path, char *why, size_t room);

#endif
