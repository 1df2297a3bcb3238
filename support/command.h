/* Runs somebody else's program, which may crash, hang or leave processes behind, and times it. */
#ifndef SUPPORT_COMMAND_H
#define SUPPORT_COMMAND_H

#include "support/child.h"

enum { COMMAND_CHECK_MS = 10 };

/* Describes a program to run. Only `argv` is required. */
struct command {
    char *const *argv;  /* A first word without a slash is looked up on the PATH. */
    const char *folder; /* the folder in which it starts, or NULL for the current one */
    int input;          /* the descriptor of its standard input, or 0 for an empty one */

    /* Set its time limit, its captures and the tick here, and nothing else. */
    struct child child;

    /* The new process calls this last before it executes the file `path`, to set its environment,
     * its CPUs or a sandbox. It returns 0, or an errno value for the end CHILD_NOT_PREPARED. */
    int (*prepare)(void *context, const char *path);

    /* This is called in another process, in the program's folder, every COMMAND_CHECK_MS while the
     * program runs. `group` is its process group, and is 0 in one more call after its end.
     * `peak_kb` is the most memory that one of its ended processes held. Returning a string literal
     * that names a limit stops the program, with the end CHILD_OVER_LIMIT. */
    const char *(*check)(void *context, pid_t group, long peak_kb);
    void *context;

    /* If this is set, the program's processes have this long to end after it has exited, and any
     * that do not make its end CHILD_LEFT_CHILDREN. Otherwise they are just killed. */
    double grace_s;
};

struct command_result {
    struct child_result child;
    int64_t ns; /* the time from its exec to its end, without any for which Ctrl-Z stopped it */
    int64_t start_ns;  /* when that time began, by now_ns */
    int64_t cpu_ns;    /* the CPU time of all its processes */
    const char *limit; /* what `check` returned, or NULL */
};

/* Runs the program in a session of its own, with the default handling of every signal, and waits as
 * child_run does. On return, every process that it started is gone, even one that left that
 * session. The same holds if this process is killed. */
struct command_result command_run(struct command *command);

#endif
