/* Runs a function in a child process, so that a crash or a hang there takes nothing else down. The
 * child and the processes that it forks die when this process does, and Ctrl-Z stops them too. Only
 * a process that leaves the child's process group escapes. This file also deals with interrupts,
 * which are Ctrl-C, SIGTERM and SIGHUP. */
#ifndef SUPPORT_CHILD_H
#define SUPPORT_CHILD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

#include "support/child_link.h"
#include "support/text.h"

/* Describes a child to run. Only `main` is required. */
struct child {
    /* The child calls main(argument), and exits with the status that it returns. */
    int (*main)(void *argument);
    void *argument;

    /* A counter in shared memory, which the child changes as it works. */
    const atomic_long *progress;

    /* The child is killed as hung after this many seconds without progress. 0 means no limit. */
    double hang_timeout_s;

    /* The parent calls tick(context) about ten times a second while it waits. */
    void (*tick)(void *context);
    void *context;

    /* A child that calls child_pause needs this. It points into shared memory. */
    struct child_link *link;

    /* Set this if the child calls child_run itself. On Ctrl-Z it is then sent a signal that it can
     * pass on to its own children. */
    bool has_children;

    /* The functions below set this to the child's ID while it is paused, and otherwise to 0. */
    pid_t pid;

    /* The functions below keep this descriptor open for as long as the child is to live. */
    int lifeline;
};

enum child_end {
    CHILD_EXITED,      /* It exited by itself, with any status. */
    CHILD_PAUSED,      /* It called child_pause, and is still alive. */
    CHILD_FAILED,      /* It crashed, hung, or could not be started. */
    CHILD_INTERRUPTED, /* It was killed because this process got Ctrl-C, SIGTERM or SIGHUP. */
};

struct child_result {
    enum child_end end;
    int status; /* the exit status, for CHILD_EXITED */
    struct phrase
        description; /* what the child did, for a message: "crashed (Segmentation fault)" */
};

/* Starts the child, and waits until it pauses or ends. When it ends, the processes that it started
 * are killed too. An interrupt kills the child and ends the program with EXIT_UNFINISHED, unless
 * interrupts_hold was called. Call that before running a child that pauses. */
struct child_result child_run(struct child *child);

/* Continues a paused child, and waits as child_run does. */
struct child_result child_resume(struct child *child);

/* Kills a paused child. It does nothing if the child is not paused. */
void child_kill(struct child *child);

/* Makes an interrupt end the program at once, with a message and EXIT_UNFINISHED. */
void interrupts_catch(void);

/* Keeps an interrupt from ending this process, so that it can save its results. From now on, an
 * interrupt makes the current wait for a child, and every later one, return CHILD_INTERRUPTED. */
void interrupts_hold(void);

/* Returns whether an interrupt has arrived since interrupts_hold. */
bool interrupt_is_held(void);

/* Returns zeroed memory that later children share with this process until they call exec. It ends
 * the program if memory runs out. Release the memory with shared_free, giving the same size. */
void *shared_alloc(size_t size);
void shared_free(void *memory, size_t size);

#endif
