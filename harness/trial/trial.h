/* A trial measures one case in a fresh process. This header is all that the trial (harness/trial)
 * and its parent (harness/experiment) share: the parent's request, and the trial's report. Both map
 * one struct trial_report. The trial is an executable of its own, which the parent carries inside
 * itself, so that no library of the parent's can change a measured time.
 *
 * Trials that are to be compared take turns. Each warms up and then pauses. The parent resumes one
 * at a time, and that trial times some of its runs and pauses again. */
#ifndef HARNESS_TRIAL_H
#define HARNESS_TRIAL_H

#include "harness/trial/runner.h"
#include "support/child_link.h"

/* The descriptor on which a trial finds its report. */
enum { TRIAL_REPORT_FD = 3 };

enum { MOST_KEPT_SPANS = 1024 };

struct trial_request {
    struct trial_case asked;
    /* The trial inherits these descriptors of its input and of its strategy's module. 0 means none.
     */
    int input_fd, module_fd;
    /* NULL if the workers are not pinned. Otherwise the trial uses the copy in its report. */
    const struct placement *placement;
    uint64_t seed;
    double steps_per_ns; /* for grain_burn */
    double timeout;      /* seconds for one run, or 0 for no limit */
    int runs;
    size_t first_run; /* the runs of earlier trials, so that this one goes on with later inputs */
    double seconds;   /* the trial ends early once its runs have taken this long; 0 for no limit */
    /* If this is not 0, busy processes keep to that many CPUs from the start of the placement. */
    int busy_cpus;
    enum probe_kind probe;
    bool takes_turns;
    bool crowded;       /* other processes compete for the CPUs, so turns are made longer */
    bool gathers_facts; /* the trial fills in a struct trial_facts after its runs */
    bool traced;        /* the trial traces each run, and keeps the spans of a typical one */
};

/* A turn lasts until the trial has done the fraction `done / total` of its runs, or has used that
 * fraction of its time. The trial ends after the turn in which the fraction reaches 1. */
struct trial_turn {
    int number; /* from 0; samples are paired only if their turns have the same number */
    int64_t done, total;
};

/* What really took effect in a trial, as against what was asked for. */
struct trial_facts {
    bool unpinned;        /* pinning was asked for, and some worker was not bound to its CPU */
    char libraries[4096]; /* the path of each library that the trial loaded, one to a line */
    char settings[512];   /* the settings of the strategy's library, as lines of name=value */
};

struct trial_report {
    /* The parent writes these before the trial starts. It passes on the placement because reading
     * the machine's topology would cost each trial milliseconds. */
    struct trial_request request;
    struct placement placement;

    struct trial_turn turn; /* written by the parent while the trial is paused */
    struct child_link link;

    /* The trial writes the rest. While it runs, the parent reads only `progress`. */
    atomic_long progress; /* goes up with every run, which shows that the trial has not hung */
    double sample_ns;     /* about what one sample takes, with its gap, loading and verifying */
    bool finished;
    int workers;
    char fault[128]; /* why the trial did not finish, or what was wrong with its first bad answer */
    struct trial_facts facts;
    struct trial trial;
    int span_count;
    struct span spans[MOST_KEPT_SPANS];
    struct sample samples[]; /* one for each run of the request */
};

/* The main function of the trial's process. `runners` is the table that a case's `runner` indexes.
 * Returns an exit status. */
int trial_main(const struct runner *const *runners);

#endif
