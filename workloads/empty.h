/* Tasks that do nothing but their grain: what is left is the cost of the strategy. */
#ifndef WORKLOADS_EMPTY_H
#define WORKLOADS_EMPTY_H

#include "harness/runtime/team.h"

struct empty;

/* NULL when memory runs out. */
struct empty *empty_new(struct team *team, int tasks, int64_t grain_steps);

/* These take a struct empty, and are the workload's hooks. */
int empty_run(void *instance);
void empty_free(void *instance);

/* NULL if all the runs since the last call were whole, or else the fault. */
const char *empty_fault(struct empty *empty);

#endif
