/* The `empty` workload. Its tasks do nothing except for the work that --grain adds, so a run shows
 * what the strategy itself costs. */
#ifndef WORKLOADS_EMPTY_H
#define WORKLOADS_EMPTY_H

#include "harness/runtime/team.h"

struct empty;

/* Prepares runs of `tasks` tasks, each of which takes `grain_steps` steps. Returns NULL when memory
 * runs out. */
struct empty *empty_new(struct team *team, int tasks, int64_t grain_steps);

/* These two are the runner's hooks, so they take their struct empty as a void pointer. empty_run
 * returns 0 or an errno value. Release it with work_free. */
int empty_run(void *instance);

/* Returns NULL if every run since the last call ran each task exactly once, and otherwise a static
 * text that says what is wrong. */
const char *empty_fault(struct empty *empty);

/* The ways in which a fixed total of work can be spread over the tasks. */
enum skew {
    SKEW_EVEN,
    SKEW_RAMP,    /* the work rises linearly, from none in the first task */
    SKEW_TAIL,    /* a few tasks, which the seed chooses, hold four fifths of the work */
    SKEW_CLUSTER, /* a ninth of the tasks, which lie together at a place that moves, hold as much */
};

/* Fills `steps` with the work of each task. The values add up to exactly `tasks` times `mean`. */
void skew_spread(enum skew skew, int64_t mean, uint64_t seed, int tasks, int64_t *steps);

#endif
