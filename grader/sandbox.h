/* Runs a program that nobody has read, and confines it, whether root or an ordinary user starts it.
 * The program may read the system's software and the paths that it is given, and may write only in
 * the folder in which it starts. It has no network, and cannot signal a process outside the
 * sandbox. It and its children cannot leave their process group, so resource_limits.h can measure
 * them all. */
#ifndef GRADER_SANDBOX_H
#define GRADER_SANDBOX_H

#include <linux/filter.h>

#include "support/command.h"
#include "support/options.h"

enum { MAX_OUTPUT_BYTES = 1 << 20 };

/* What all the runs have in common. One that is all zero confines nothing, for --no-sandbox. */
struct sandbox {
    int landlock_version;
    GPtrArray *readable;      /* the paths that every program may read */
    struct sock_fprog filter; /* the system calls that it may make */
    struct capture output;
};

/* Describes a program to run. */
struct launch {
    char *const *argv;
    const char *folder;        /* the folder in which it starts, which is also its TMPDIR */
    int input;                 /* the descriptor of its standard input, or 0 for an empty one */
    double seconds;            /* how long it may take on an idle machine, or 0 for any time */
    const GPtrArray *readable; /* the paths that it may read beside the system's, or NULL */
    bool always_limited;       /* whether the limits hold even under --no-sandbox */
    /* If this is set, the new process calls prepare(context) before it is confined. */
    void (*prepare)(const void *context);
    const void *context;
};

struct process_result {
    enum child_end end;
    int code;          /* the exit status, or the signal that ended it */
    const char *limit; /* the limit that it went past, or NULL */
    int64_t ns;
    /* Its standard output and standard error together, with a space in place of each NUL. The text
     * is valid until the next call of sandbox_run. */
    const char *output;
};

/* Makes the sandbox confine its programs, which may read the `allowed` paths too. It fails with
 * EXIT_USAGE if one of those is missing, or if this kernel cannot confine a program. Call it once
 * in a process. The sandbox lasts as long as that process. */
int sandbox_open(struct sandbox *sandbox, const struct text_list *allowed);

/* Runs a program. It fails with EXIT_USAGE if the program cannot be run or confined. If the user
 * interrupts it, it returns EXIT_UNFINISHED without a message. */
int sandbox_run(struct sandbox *sandbox, const struct launch *launch,
                struct process_result *result);

#endif
