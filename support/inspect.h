/* Runs a plug-in's code in a child process, so that a crash or a hang there does not take the
 * calling process with it. */
#ifndef SUPPORT_INSPECT_H
#define SUPPORT_INSPECT_H

#include <stddef.h>

struct inspection {
    /* The child calls function(data). It reports its own errors, and returns an exit status. The
     * `size` bytes of `data` are then copied back, as far as the function got with them. */
    int (*function)(void *data);
    void *data;
    size_t size;
    /* These two begin the message if the function never returns: "loading" and "./mine.so". Leave
     * them NULL if that is no error. */
    const char *action, *subject;
    double timeout; /* the seconds after which the child has hung; 0 for no limit */
};

/* The time-out for a function that only loads a plug-in. */
#define LOAD_TIMEOUT_S 10.0

/* Runs the inspection, and returns an exit status. */
int plugin_inspect(struct inspection inspection);

#endif
