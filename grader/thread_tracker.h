/* Watches the threads of the programs that this process starts, through a preloaded library. */
#ifndef GRADER_THREAD_TRACKER_H
#define GRADER_THREAD_TRACKER_H

#include <stdbool.h>

#include "grader/preload/counters.h"

/* How a program used threads. Each count is the highest that any one case reached. */
struct thread_use {
    bool seen; /* false if the library was never loaded, as in a static program */
    int made;
    int at_once;      /* threads that had been made and not yet joined */
    int never_joined; /* threads that were still unjoined when it exited, on a valid grid */
    bool used[FEATURE_COUNT];
};

struct thread_tracker {
    int library_file, counters_file;
    struct thread_counters *counters;
};

/* Opens the tracker. It changes the environment of this process, so that every program which is
 * started from now on loads the library. */
int thread_tracker_open(struct thread_tracker *tracker);
void thread_tracker_close(struct thread_tracker *tracker);

/* Clears the counters before a case, and says how its threads are to be delayed. */
void thread_tracker_reset(const struct thread_tracker *tracker, enum delay delay, uint64_t seed);

/* Merges the counters into `use` after a case. Threads that were never joined are counted only if
 * `should_join_all` is true. */
void thread_tracker_collect(const struct thread_tracker *tracker, bool should_join_all,
                            struct thread_use *use);

#endif
