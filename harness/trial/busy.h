/* Processes that do nothing but spin, as the other users of a shared server seem to. */
#ifndef HARNESS_BUSY_H
#define HARNESS_BUSY_H

#include <sys/types.h>

#include "harness/results/axis.h"

/* Start from {0}. */
struct busy {
    int count;
    pid_t pids[MOST_BUSY];
};

/* Returns 0 or an errno value. They stop when the caller's process group does, and die with it. */
int busy_start(struct busy *busy, int count);

/* Waits for them too, so that their CPU time counts as the benchmark's own. */
void busy_end(struct busy *busy);

#endif
