/* Runs something in a process of its own, so that a crash or a hang takes nothing else down. The
 * child dies with this process, and Ctrl-Z stops it too. */
#ifndef HARNESS_CHILD_H
#define HARNESS_CHILD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

#include "harness/base/text.h"

/* In shared memory, for a child that pauses. Other builds rely on this layout; see serve.h. */
struct child_link {
    atomic_int pauses;         /* raised by the child */
    atomic_int resumes;        /* raised by the parent */
    atomic_llong suspended_ns; /* by the parent: how long Ctrl-Z has held the child so far */
};

struct child {
    int (*main)(void *argument); /* runs in the child, and returns its exit status */
    void *argument;
    const atomic_long *progress; /* optional, in shared memory: the child changes it as it works */
    double patience;             /* seconds without progress after which it has hung; 0 for ever */
    void (*tick)(void *context); /* optional: called about ten times a second */
    void *context;
    struct child_link *link; /* optional */
    bool has_children;       /* it runs children in this way itself, and must be told of Ctrl-Z */
    pid_t pid;               /* set while it is paused */
};

enum child_end { CHILD_EXITED, CHILD_PAUSED, CHILD_LOST, CHILD_INTERRUPTED };

struct child_result {
    enum child_end end;
    int status;         /* its exit status, if it exited */
    struct phrase what; /* "crashed (Segmentation fault)", and so on */
};

/* Both return when the child pauses, or else when it and all that it started are gone. Call
 * interrupts_hold before running a child that pauses. */
struct child_result child_run(struct child *child);
struct child_result child_resume(struct child *child);

/* Ends a paused child. Harmless for any other. */
void child_kill(struct child *child);

/* For the child: stops it, with all its threads and processes, until child_resume. */
void child_pause(struct child_link *link);

/* From now on Ctrl-C and SIGTERM only show as CHILD_INTERRUPTED, so that results can be saved. */
void interrupts_hold(void);

/* A file in memory that exec closes; -1 with errno on failure. Its descriptor is above the few that
 * a child may be handed things on. */
int memory_file(size_t size);

/* Maps the whole of such a file, to be shared. NULL on failure, and for a file that has a name. */
void *memory_file_map(int fd, bool writable);

/* Zeroed memory that a child shares unless it calls exec. */
void *shared_alloc(size_t size);
void shared_free(void *memory, size_t size);

#endif
