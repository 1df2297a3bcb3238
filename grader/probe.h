/* Watches the threads of the programs that this process starts, through a preloaded library. */
#ifndef GRADER_PROBE_H
#define GRADER_PROBE_H

#include <stdbool.h>

#include "grader/preload/record.h"

/* Each number is the most of any one run. */
struct thread_use {
    bool seen; /* false if the library was never loaded, as in a static program */
    int made, at_once;
    int never_joined; /* in a run that ended by itself, on a valid grid */
    bool used[TOOL_COUNT];
};

struct probe {
    int library_file, record_file;
    struct thread_record *record;
};

/* Changes this process's environment, so that what it starts loads the library. */
int probe_open(struct probe *probe);
void probe_close(struct probe *probe);

/* Call these before and after each run. */
void probe_reset(const struct probe *probe, enum delay delay, uint64_t seed);
void probe_collect(const struct probe *probe, bool should_join_all, struct thread_use *use);

#endif
