/* Looks for a race in the memory that a loop got from `alloc`, which no comparison of its outputs
 * would show. */
#ifndef WORKLOADS_LOOP_RACE_H
#define WORKLOADS_LOOP_RACE_H

#include "workloads/loop_state.h"

/* Runs the loop a few more times, on the team and on one thread. Returns NULL if that shows no
 * race, and otherwise says where one is. The state must have been verified once. A loop that has a
 * `verify` is judged by that alone, and is not run. */
const char *loop_find_race(struct loop_state *state, struct team *team);

#endif
