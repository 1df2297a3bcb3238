/* Watches the threads of the programs that this process starts, through a preloaded library. */
#ifndef GRADER_THREAD_TRACKER_H
#define GRADER_THREAD_TRACKER_H

#include <stdbool.h>

#include "grader/preload/counters.h"

/* How a program used threads. Each count is the highest that any one case reached. */
struct thread_use {
    bool seen; /* false if the library was never loaded, as in a static program */
    int made;
    int at_once;           /* threads that had been made and not yet joined */
    int never_joined;      /* threads that were still unjoined when it exited, on a valid grid */
    int made_on_valid;     /* threads made on a valid grid, which needs no repair */
    int first_phase;       /* threads made before the first moment at which all had been joined */
    int joined_as_made;    /* threads that were joined as soon as they were made, on a valid grid */
    bool openmp;           /* whether it has an OpenMP team, which is counted with its caller */
    bool interpreted;      /* whether Python or Java made threads, which may be their own */
    bool argument_changed; /* see struct thread_counters */
    bool used[FEATURE_COUNT];
};

struct thread_tracker {
    int library_file, counters_file;
    struct thread_counters *counters;
};

/* The tracker lasts as long as this process. The caller resets its counters before each case. */
int thread_tracker_open(struct thread_tracker *tracker);

/* Makes the program that the calling process is about to execute load the library, and its
 * children too. */
void thread_tracker_attach(const struct thread_tracker *tracker);

/* Merges the counters into `use` after a case. A program may stop at the first error, so its joins
 * are judged only if `finished_valid_grid` is true. */
void thread_tracker_collect(const struct thread_tracker *tracker, bool finished_valid_grid,
                            struct thread_use *use);

#endif
