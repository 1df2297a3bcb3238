/* Runs programs that may crash, hang, flood their output or leave processes behind. */
#ifndef GRADER_SUPERVISOR_H
#define GRADER_SUPERVISOR_H

#include <signal.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_OUTPUT = 1 << 20 };

enum run_end {
    RUN_EXITED,
    RUN_SIGNALLED,
    RUN_TIMED_OUT,
    RUN_FLOODED,       /* it printed more than MOST_OUTPUT bytes */
    RUN_LEFT_CHILDREN, /* it ended, and a process that it had started did not */
};

struct run {
    enum run_end end;
    int code;           /* the exit status or the signal */
    int64_t ns;         /* from its start to its end; 0 if it had to be stopped */
    const char *output; /* both streams, with a space for each NUL; lasts until the next run */
};

struct supervisor {
    int signals;   /* a signalfd */
    sigset_t mask; /* as it was before */
    char *output;
};

/* Returns in a new process, which has no children and may change its folder and environment freely.
 * The old process waits for it, passes interruptions on to it, and exits with its status. */
int supervisor_start(struct supervisor *supervisor);
void supervisor_stop(struct supervisor *supervisor);

/* Runs `argv` in the current folder with the file `input` on its standard input, for at most
 * `seconds`, or without limit for 0. On return, all that it started is gone. Fails with EXIT_USAGE
 * if the program cannot be run, and with EXIT_UNFINISHED at an interruption. */
int supervisor_run(struct supervisor *supervisor, char *const *argv, const char *input,
                   double seconds, struct run *run);

#endif
