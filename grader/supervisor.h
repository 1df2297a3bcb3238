/* Runs programs that may crash, hang, flood their output or leave processes behind. */
#ifndef GRADER_SUPERVISOR_H
#define GRADER_SUPERVISOR_H

#include <signal.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_OUTPUT_BYTES = 1 << 20 };

enum process_end {
    PROCESS_EXITED,
    PROCESS_SIGNALLED,
    PROCESS_TIMED_OUT,
    PROCESS_TOO_MUCH_OUTPUT, /* it printed more than MAX_OUTPUT_BYTES */
    PROCESS_LEFT_CHILDREN,   /* it exited, but a process that it had started did not */
};

struct process_result {
    enum process_end end;
    int code;   /* the exit status, or the signal that ended it */
    int64_t ns; /* the time from its start to its end, or 0 if it had to be stopped */
    /* Its standard output and standard error together, with a space in place of each NUL. The text
     * is valid until the next call of supervisor_run. */
    const char *output;
};

struct supervisor {
    int signals;   /* a signalfd that reports interruptions and the ends of children */
    sigset_t mask; /* the signal mask that supervisor_stop restores */
    char *output;
};

/* Forks, and returns only in the child, which becomes the supervisor. That process has no children
 * of its own yet, and may change its folder and environment freely. The parent waits for it, passes
 * interruptions on to it, and exits with its status. */
int supervisor_start(struct supervisor *supervisor);
void supervisor_stop(struct supervisor *supervisor);

/* Runs `argv` in the current folder, with the file `input` as its standard input. The program may
 * take `seconds`, or any time if that is 0. On return, every process that it started is gone. Fails
 * with EXIT_USAGE if the program cannot be run, and with EXIT_UNFINISHED if the user interrupts it.
 */
int supervisor_run(struct supervisor *supervisor, char *const *argv, const char *input,
                   double seconds, struct process_result *result);

#endif
