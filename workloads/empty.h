/* Tasks that do nothing but their grain: what is left is the cost of the strategy. */
#ifndef WORKLOADS_EMPTY_H
#define WORKLOADS_EMPTY_H

#include "harness/results/axis.h"
#include "harness/runtime/team.h"

struct empty;

/* NULL when memory runs out. */
struct empty *empty_new(struct team *team, int tasks, int64_t grain_steps);

/* These take a struct empty, and are the workload's hooks. */
int empty_run(void *instance);
void empty_free(void *instance);

/* NULL if all the runs since the last call were whole, or else the fault. */
const char *empty_fault(struct empty *empty);

/* How a fixed total of work is spread over tasks. */
enum skew {
    SKEW_EVEN,
    SKEW_RAMP, /* rising in a line from nothing */
    SKEW_TAIL, /* a few tasks, chosen by the seed, hold four fifths of it */
};

extern const struct axis skew_axis;

/* Fills in the steps of each task, which add up to exactly `tasks` times `mean`. */
void skew_spread(enum skew skew, int64_t mean, uint64_t seed, int tasks, int64_t *steps);

#endif
