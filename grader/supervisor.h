/* Runs programs that may crash, hang, flood their output or leave processes behind. */
#ifndef GRADER_SUPERVISOR_H
#define GRADER_SUPERVISOR_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/time.h>
#include <sys/types.h>

#include "grader/resource_limits.h"
#include "grader/sandbox.h"

enum { MAX_OUTPUT_BYTES = 1 << 20 };

enum process_end {
    PROCESS_EXITED,
    PROCESS_SIGNALLED,
    PROCESS_TIMED_OUT,
    PROCESS_TOO_MUCH_OUTPUT, /* it printed more than MAX_OUTPUT_BYTES */
    PROCESS_LEFT_CHILDREN,   /* it exited, but a process that it had started did not */
    PROCESS_OVER_LIMIT,      /* it went past one of the sandbox's limits */
};

struct process_result {
    enum process_end end;
    int code;         /* the exit status, or the signal that ended it */
    enum limit limit; /* the limit that it went past, if any */
    int64_t ns;       /* the time from its start to its end, or 0 if it had to be stopped */
    /* Its standard output and standard error together, with a space in place of each NUL. The text
     * is valid until the next call of supervisor_run. */
    const char *output;
    /* How far it read its standard input. C's stdio reads ahead, but gives back what it has not
     * used when the program exits. */
    off_t input_used;
};

struct supervisor {
    int signals;   /* a signalfd that reports interruptions, Ctrl-Z and the ends of children */
    sigset_t mask; /* the signal mask that supervisor_stop restores */
    char *output;
    const struct sandbox *sandbox; /* The caller sets this to confine and limit every program. */
};

/* Describes a program to run. */
struct launch {
    char *const *argv;
    int input;                 /* the descriptor of its standard input */
    double seconds;            /* how long it may take, or 0 for any time */
    const GPtrArray *readable; /* the paths that the sandbox lets it read, beside the system's */
    /* If this is set, the new process calls prepare(context) just before it executes the program.
     */
    void (*prepare)(const void *context);
    const void *context;
};

/* Forks, and returns only in the child, which becomes the supervisor. That process has no children
 * of its own yet, and may change its folder and environment freely. The parent waits for it, passes
 * interruptions and Ctrl-Z on to it, and exits with its status. */
int supervisor_start(struct supervisor *supervisor);
void supervisor_stop(struct supervisor *supervisor);

/* Runs a program in the current folder, which is also its TMPDIR. Time for which Ctrl-Z stops it
 * does not count. On return, every process that it started is gone. Fails with EXIT_USAGE if the
 * program cannot be run or confined, and with EXIT_UNFINISHED if the user interrupts it. */
int supervisor_run(struct supervisor *supervisor, const struct launch *launch,
                   struct process_result *result);

/* Calls function(argument) in a child process, so that the call can be interrupted. It may use
 * `cpu_time`, or any amount if that is zero. This sets `finished` to whether the function returned.
 * The output of the last program stays valid. */
int supervisor_call(struct supervisor *supervisor, void (*function)(void *), void *argument,
                    struct timeval cpu_time, bool *finished);

#endif
