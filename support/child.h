/* Runs a function in a child process, so that a crash or a hang there takes nothing else down. The
 * child and the processes that it forks die when this process does, and Ctrl-Z stops them too. Only
 * a process that leaves the child's process group escapes; command.h catches those too. This file
 * also deals with interrupts, which are Ctrl-C, SIGTERM and SIGHUP. */
#ifndef SUPPORT_CHILD_H
#define SUPPORT_CHILD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "support/child_link.h"
#include "support/text.h"

/* Collects what a child prints, in bounded memory. Set the first group of fields, and leave the
 * rest zero. A capture can serve one child after another, and the caller frees `text` after the
 * last. */
struct capture {
    size_t limit;     /* the most bytes to keep */
    bool keeps_end;   /* whether to keep the last bytes, and not the first */
    bool stops_child; /* whether the child is killed once it has printed more than `limit` */
    /* If this is set, it is given every byte as it comes, whether or not that is kept. */
    void (*take)(void *context, const char *bytes, size_t count);
    void *context;

    GString *text;
    uint64_t printed; /* how many bytes the child printed in all */
    int pipe[2];
};

/* Describes a child to run. Only `main` is required. */
struct child {
    /* The child calls main(argument), and exits with the status that it returns. */
    int (*main)(void *argument);
    void *argument;

    /* A counter in shared memory, which the child changes as it works. */
    const atomic_long *progress;

    /* The child is killed as hung after this many seconds without progress or, if it has no such
     * counter, in all. 0 means no limit. Time for which it is stopped does not count. */
    double hang_timeout_s;

    /* These take its standard output and its standard error, and may be the same. A stream without
     * a capture goes where this process's does. */
    struct capture *output, *errors;

    /* The parent calls tick(context) about ten times a second while it waits. */
    void (*tick)(void *context);
    void *context;

    /* A child that calls child_pause needs this. It points into shared memory. */
    struct child_link *link;

    /* Set this if the child has children outside its process group, as it does if it calls
     * child_run. Ctrl-Z then reaches it as SIGTSTP, which it can pass on. Unless it pauses, it is
     * also not killed, but sent SIGTERM and waited for, so that it can clean up. */
    bool has_children;

    /* The functions below set this to the child's ID while it is paused, and otherwise to 0. */
    pid_t pid;

    /* The functions below keep this descriptor open for as long as the child is to live. */
    int lifeline;
};

enum child_end {
    CHILD_EXITED,      /* It exited by itself, with any status. */
    CHILD_PAUSED,      /* It called child_pause, and is still alive. */
    CHILD_CRASHED,     /* A signal ended it, whose number is the status. */
    CHILD_HUNG,        /* It was killed at its time limit. */
    CHILD_FLOODED,     /* It printed more than a capture with `stops_child` allows. */
    CHILD_INTERRUPTED, /* It was killed because this process got Ctrl-C, SIGTERM or SIGHUP. */
    CHILD_NOT_STARTED, /* The status is the errno value that says why. */
    /* Only a command can end in the remaining ways. command.h explains them. */
    CHILD_NOT_PREPARED,
    CHILD_OVER_LIMIT,
    CHILD_LEFT_CHILDREN,
};

struct child_result {
    enum child_end end;
    int status;
    /* What the child did, for a message: "crashed (Segmentation fault)". */
    struct phrase description;
};

/* Starts the child, and waits until it pauses or ends. When it ends, the processes that it started
 * are killed too. An interrupt kills the child and ends the program with EXIT_UNFINISHED, unless
 * interrupts_hold was called. Call that before running a child that pauses. */
struct child_result child_run(struct child *child);

/* Continues a paused child, and waits as child_run does. */
struct child_result child_resume(struct child *child);

/* Kills a paused child. It does nothing if the child is not paused. */
void child_kill(struct child *child);

/* These word the end of a process: from the status that waitpid gave, or from the errno value that
 * kept it from starting. */
struct child_result child_ended(int wait_status);
struct child_result child_not_started(int error);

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
