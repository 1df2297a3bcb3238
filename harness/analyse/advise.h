/* Searches for the best way to thread a loop, and for the sizes from which that way pays. */
#ifndef HARNESS_ADVISE_H
#define HARNESS_ADVISE_H

#include "harness/analyse/ladder.h"

enum { IDLE_GAP_US = 10000 };

/* The number of items from which a way of threading pays. */
struct break_even {
    double items; /* INFINITY if it does not pay by `tried`, and NAN if that was not measured */
    double tried;
};

struct advice {
    /* The index of the chosen case, as it was measured afresh. If nothing pays, that is the
     * simplest of the last candidates. If any case gave a wrong answer, it is that one. It is -1 if
     * too little was measured. */
    int record;
    bool pays;
    bool is_unsure;       /* whether it seems to pay, but its interval allows for no gain at all */
    double first_speedup; /* what that case measured when it was chosen, or NAN */
    struct break_even hot, idle; /* with no gap between runs, and with IDLE_GAP_US */
};

/* The experiment must hold, not yet measured, a loop under seq and then under each strategy to try.
 * With `fixed_threads`, only their own numbers of threads are tried. `measure` is experiment_run,
 * except in tests. Returns an exit status, and sets `advice` even after an interruption. */
int advise(struct experiment *experiment, measure_function *measure, bool fixed_threads,
           struct advice *advice);

#endif
