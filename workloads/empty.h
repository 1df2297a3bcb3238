/* Tasks that do nothing but their grain: what is left is the cost of the strategy. */
#ifndef WORKLOADS_EMPTY_H
#define WORKLOADS_EMPTY_H

#include <stdalign.h>

#include "harness/runtime/work.h"

/* Written by one worker, on lines of its own, and read only between runs. */
struct tally {
    alignas(2 * CACHE_LINE) uint64_t tasks;
    uint64_t squares; /* of their numbers, which shows a task that ran in place of another */
};

struct empty {
    struct work work;
    int tasks;
    int64_t grain_steps;
    struct tally *tallies;
    struct arena arena;
};

/* Run it with work_run. */
struct empty *empty_new(struct team *team, int tasks, int64_t grain_steps);
void empty_free(struct empty *empty);

/* Whether the tallies since the last call are those of `runs` whole runs. */
bool empty_verify(struct empty *empty, int runs);

#endif
