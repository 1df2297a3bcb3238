/* Starts a trial's process, and gives it its turns. */
#ifndef HARNESS_LAUNCH_H
#define HARNESS_LAUNCH_H

#include "harness/trial/trial.h"
#include "harness/workload.h"
#include "support/child.h"
#include "support/progress.h"

enum trial_state {
    TRIAL_ENDED, /* or not yet started */
    TRIAL_PAUSED,
    TRIAL_INTERRUPTED, /* no more trials or turns may follow */
};

/* What a trial takes of the system's limits. */
struct trial_size {
    int threads;      /* the most that it has at once, counting each process as one */
    double memory_kb; /* 0 if that is not yet known */
};

/* Returns how many threads and processes a trial with that many workers may have at once. Beside
 * them it has its busy processes, and may have one more thread that makes the workers. */
int threads_with_extras(const struct trial_case *asked, int workers);

/* Names a case that another build of the benchmark runs; see other_build.h. */
struct served_case {
    struct other_build *build; /* NULL if this build runs the case */
    int index;                 /* the case's place among those of that build */
};

/* Another way to run a case, for a trial that takes no turns. `run` runs it to its end, and fills
 * in its state and its report. */
struct live_trial;
struct launcher {
    void (*run)(struct live_trial *trial, void *context); /* NULL for the usual way */
    void *context;
};

/* The parent's handle on a trial. It must not move once the trial has started. */
struct live_trial {
    /* The caller sets these, and leaves the rest zero. */
    struct trial_request request;
    struct served_case served;
    struct launcher launcher;
    int index, round;          /* the case's place in its experiment, and the round, from 0 */
    struct trial_size size;    /* as expected; trial_start raises it to what it sees */
    struct progress *progress; /* optional: it is kept drawn while the trial runs */

    enum trial_state state;
    struct trial_report *report; /* if the trial has ended unfinished, `fault` says why */
    int wanted_turns;            /* how many turns suit the trial, once it has warmed up */
    double spent; /* the seconds for which it has run, without those that Ctrl-Z held it for */
    struct child child;
    int report_fd;
};

/* Runs a trial until it first pauses, or ends. */
void trial_start(struct live_trial *trial);

/* Runs a paused trial until it pauses again, or ends. */
void trial_take_turn(struct live_trial *trial, struct trial_turn turn);

/* Returns how many turns suit a trial whose samples take `sample_ns` each. */
int trial_wanted_turns(const struct trial_request *request, double sample_ns);

/* Kills the trial if it is paused, and frees its report. It does nothing to a zeroed handle. */
void trial_free(struct live_trial *trial);

#endif
