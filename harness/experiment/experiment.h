/* An experiment is a list of cases that are measured together, with a plan for each. Functions that
 * return int give an exit status, unless they say otherwise. */
#ifndef HARNESS_EXPERIMENT_H
#define HARNESS_EXPERIMENT_H

#include <stdio.h>

#include "harness/experiment/conditions.h"
#include "harness/experiment/launch.h"

enum { DEFAULT_TRIALS = 20 };

/* The experiment's copy of a struct case_input. It is written once, to a file in memory, when it is
 * first needed. */
struct input_file {
    char *name;
    GBytes *bytes;
    GBytes *(*generate)(const void *plan, uint64_t seed);
    int fd; /* 0 until the input is written */
    struct input_file *next;
};

/* How much to measure of one case. The limits are in seconds, and 0 means no limit. */
struct effort {
    int runs;
    int trial_factor; /* if above 1, the case gets that many times the experiment's trials */
    double timeout;   /* for one run */
    double budget;    /* for the whole case, which is marked if the budget runs out */
    double slice;     /* for each trial; ending a trial in this way leaves no mark */
};

/* How a case is to be measured. */
struct plan {
    struct effort effort;
    struct input_file *input; /* may be NULL */
    enum strategy_cut cut;    /* the cut and the flags of the case's strategy */
    unsigned flags;
    bool of_a_sweep;  /* a sweep chose this case, so no warning names it */
    bool explained;   /* its time is to be split into shares */
    int copy_of;      /* for a traced copy, the number of the case that it explains; otherwise 0 */
    double spent;     /* the seconds that its trials have taken so far */
    int threads_seen; /* the most threads and processes that one of its trials had at once */
    enum probe_kind probe;
    struct served_case served; /* set if another build runs its trials */
    struct launcher launcher;  /* set if its trials are not the trial's executable */
    int pair; /* if not 0, its group is the cases with this number, whatever work they do */
};

/* Cases that are to be compared, and whose trials therefore take turns. */
struct group {
    int count;
    int *cases;    /* the first is the one that the others are compared with */
    int next_look; /* see group_look_is_due */
    bool done;     /* it needs no more rounds */
};

/* For a rule that goes on until an interval is narrow enough: returns whether to work the interval
 * out in this round. That reads every sample, so it is done ever less often. */
bool group_look_is_due(struct group *group, int round);

/* Start from {.trials, .seed, .results.schema}. */
struct experiment {
    int trials;
    uint64_t seed;
    double precision; /* in percent; if not 0, rounds go on after `trials` until it is reached */
    /* Optional: in place of `trials` and `precision`, says whether a group needs no round of this
     * number. Rounds count from 0. */
    bool (*is_settled)(struct experiment *experiment, struct group *group, int round);
    const void *rule; /* for the use of `is_settled` */
    struct results results;
    struct plan *plans; /* one for each record of the results */
    struct input_file *inputs;
    const char *stage; /* optional: what the progress bar says is going on */
    json_t *warnings;  /* optional: an array of sentences, to which workloads add theirs */

    /* experiment_run may be called again after more cases are added. */
    int measured; /* how many records the earlier calls have measured */
    int rounds;   /* how many rounds those calls took */

    double steps_per_ns; /* for grain_burn */
    struct load load;
    bool crowded; /* other processes have lately been competing for the CPUs in use */
    bool interrupted;
};

/* Returns the list's input of the same name, which it first adds if there is none. */
struct input_file *inputs_find_or_add(struct input_file **list, const struct case_input *input);

/* Adds a case. `slot` is its strategy's place in --strategy. */
void experiment_add(struct experiment *experiment, const struct bench_case *asked, int slot,
                    const struct plan *plan);

/* Adds case `index` again, with another value on `axis`, or unchanged if `axis` is NULL. The case's
 * input must not depend on that axis. */
void experiment_add_like(struct experiment *experiment, int index, const struct axis *axis,
                         int value);

/* Makes what the cases that are not yet measured need: their inputs, and the speed of grain_burn.
 */
int experiment_prepare(struct experiment *experiment);

/* Returns a prepared case's trial, ready to be started. Rounds count from 0 in each experiment_run.
 */
struct live_trial experiment_trial(const struct experiment *experiment, int index, int round);

/* Measures the cases that were added since the last call, and summarises all the results. A case
 * that fails does not stop the others, and an interruption keeps the finished trials. Both show in
 * the records and in `interrupted`, and not in the status. */
int experiment_run(struct experiment *experiment);

/* For an `is_settled`: returns whether the group's speed-ups are known to the experiment's
 * precision. With `over_budget` it returns true anyway, and marks the cases that fall short. */
bool group_is_precise(struct experiment *experiment, struct group *group, int round,
                      bool over_budget);

/* Returns the exit status that the records call for. */
int experiment_status(const struct experiment *experiment, bool timeouts_expected);

void experiment_free(struct experiment *experiment);

#endif
