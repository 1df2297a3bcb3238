/* Runs something in a process of its own, so that a crash or a hang takes nothing else down. */
#ifndef HARNESS_CHILD_H
#define HARNESS_CHILD_H

#include <stdatomic.h>

#include "harness/base/text.h"

struct child {
    int (*main)(void *argument); /* runs in the child, and returns its exit status */
    void *argument;
    const atomic_long *progress; /* optional, in shared memory: the child changes it as it works */
    double patience;             /* seconds without progress after which it has hung; 0 for ever */
    void (*tick)(void *context); /* called ten times a second. Optional */
    void *context;
};

enum child_end { CHILD_EXITED, CHILD_LOST, CHILD_INTERRUPTED };

struct child_result {
    enum child_end end;
    int status;         /* its exit status, if it exited */
    struct phrase what; /* "crashed (Segmentation fault)", and so on */
};

/* When it returns, the child and all that it started are gone. The child dies with this process. */
struct child_result child_run(const struct child *child);

/* From now on Ctrl-C and SIGTERM only show as CHILD_INTERRUPTED, so that results can be saved. */
void interrupts_hold(void);

/* A file in memory that exec closes; -1 with errno on failure. Its descriptor is above the few that
 * a child may be handed things on. */
int memory_file(size_t size);

/* Zeroed memory that a child of child_run shares. */
void *shared_alloc(size_t size);
void shared_free(void *memory, size_t size);

#endif
