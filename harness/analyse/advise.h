/* Searches for the best way to thread a loop, and for the sizes from which that way pays. */
#ifndef HARNESS_ADVISE_H
#define HARNESS_ADVISE_H

#include "harness/analyse/ladder.h"

enum {
    IDLE_GAP_US = 10000,
    SEARCH_RUNS = 400,         /* about how many runs of a slow loop the whole search takes */
    SHORTEST_SEARCH_RUNS = 40, /* the same, if it tries one strategy and finds no size */
};

enum advice_kind {
    ADVICE_NONE,       /* Too little was measured. */
    ADVICE_WRONG,      /* Some case gave a wrong answer. */
    ADVICE_THREADS,    /* The chosen case clearly pays. */
    ADVICE_SEQUENTIAL, /* Nothing pays. */
    ADVICE_UNSURE,     /* It seems to pay, but its interval allows for no gain at all. */
    ADVICE_OVER_QUOTA, /* It seems to gain, but with more threads than a CPU quota allows. */
};

/* The records point into the experiment's results. */
struct advice {
    enum advice_kind kind;
    /* The chosen case, as it was measured afresh. If nothing pays, that is the simplest of the last
     * candidates. If any case gave a wrong answer, it is that one. It is NULL for ADVICE_NONE. */
    const struct record *record;
    const struct record *baseline; /* seq on the same items, or NULL after a wrong answer */
    double first_speedup;          /* what the case measured when it was chosen, or NAN */
    bool has_failures;             /* whether some case of the search crashed or hung */
    /* If the chosen case needs OMP_PROC_BIND=true, this is the same case without it. */
    const struct record *unpinned;
    bool is_cut_short; /* whether a step was left out, or ended early, to keep to the budget */
    /* The items from which the case pays, with no gap between runs, and with IDLE_GAP_US. */
    struct break_even hot, idle;
};

/* Returns advice of this kind that has no figures yet. */
static inline struct advice advice_new(enum advice_kind kind, const struct record *record)
{
    return (struct advice){.kind = kind,
                           .record = record,
                           .first_speedup = NAN,
                           .hot.at = NO_ESTIMATE,
                           .idle.at = NO_ESTIMATE};
}

struct advice_limits {
    bool fixed_threads; /* whether to try only the numbers of threads that the cases have */
    double budget;      /* in seconds, for all the trials; 0 for no limit */
};

/* The experiment must hold, not yet measured, a loop under seq and then under each strategy to try.
 * `measure` is experiment_run, except in tests. Returns an exit status, and sets `advice` even
 * after an interruption. */
int advise(struct experiment *experiment, measure_function *measure, struct advice_limits limits,
           struct advice *advice);

#endif
