/* What a benchmark measured: samples, trials, and their summary. NAN stands for what it did not. */
#ifndef HARNESS_RESULTS_H
#define HARNESS_RESULTS_H

#include <jansson.h>

#include "harness/results/case.h"
#include "harness/results/shares.h"
#include "harness/results/stats.h"
#include "strategies/strategy.h"

enum { FORMAT_VERSION = 1, FEWEST_TRIALS = 6 /* for an interval of 95% */ };

#define INTERVAL_RISK 0.05
#define USUAL_CONFIDENCE ((struct confidence){.risk = INTERVAL_RISK})

struct metric {
    const char *column; /* its name ends in its unit, if it has one */
    enum reduction { REDUCE_MEDIAN, REDUCE_MEAN, REDUCE_MAX } reduction; /* for the summary */
    bool in_runs, in_summary;                                            /* the CSVs that hold it */
    bool counts_work; /* a speed-up is not the threads' own if this differs from the baseline's */
};

/* A workload declares the metrics of each run, up to this many. */
enum { MOST_RUN_METRICS = 3 };

/* The harness measures these for each trial. */
enum trial_metric {
    METRIC_CPU,
    METRIC_SWITCHES,
    METRIC_SETUP,
    METRIC_MEMORY,
    METRIC_FIRST,
    METRIC_ROUND_TRIP,
    METRIC_IN_TASKS, /* these three are a traced trial's struct task_time */
    METRIC_MOST_IN_TASKS,
    METRIC_TASKS,
    METRIC_SHARES, /* the first of an explained trial's, by enum share */
    TRIAL_METRIC_COUNT = METRIC_SHARES + SHARE_COUNT
};

extern const struct metric trial_metrics[TRIAL_METRIC_COUNT];

enum outcome { OUTCOME_OK, OUTCOME_TIMEOUT, OUTCOME_WRONG };

/* One row of the runs file. Each figure is a mean over the trial's `inner` runs. */
struct sample {
    double wall_ns;
    double metrics[MOST_RUN_METRICS]; /* those that the workload declares */
    enum outcome outcome;
    int turn; /* from 0 */
};

/* A time-out is slower than any time, so it still counts in a median. */
static inline double sample_time(const struct sample *sample)
{
    return sample->outcome == OUTCOME_TIMEOUT ? INFINITY : sample->wall_ns;
}

struct trial {
    int round;                  /* from 0 */
    int runs;                   /* its samples */
    int inner;                  /* the runs that went back to back for each */
    double median_ns, total_ns; /* of its samples, once they are summarised */
    double metrics[TRIAL_METRIC_COUNT];
};

/* Both have no figures yet. */
struct sample sample_new(double wall_ns);
struct trial trial_new(int round, int inner);

/* A later one outranks an earlier. */
enum case_status { CASE_OK, CASE_BUDGET, CASE_TIMEOUT, CASE_PARTIAL, CASE_FAILED, CASE_WRONG };

/* Their names, ended by NULL. */
extern const char *const outcome_names[], *const case_status_names[], *const cut_names[];

/* Reasons not to take a speed-up at face value. */
enum caveat {
    CAVEAT_STALLS = 1,     /* by total time it is clearly another */
    CAVEAT_ABOVE_CPUS = 2, /* it is more than the CPUs could give */
    CAVEAT_OTHER_WORK = 4, /* the baseline did another amount of work */
    CAVEAT_RACY = 8,       /* there is none, since the case is wrong by design */
};

/* The name of each bit in turn, ended by NULL. */
extern const char *const caveat_names[];

struct summary {
    double runs, trials, timeouts, inner;
    struct estimate median, mean;
    struct estimate speedup, sustained; /* by medians, and by total time */
    unsigned caveats;
    double repaid_runs; /* after which a faster strategy has made up for its start-up */
    double min_ns, p95_ns, p99_ns, max_ns;
    double baseline; /* the number of the case that the speed-up is against */
    double of_runs[MOST_RUN_METRICS], of_trials[TRIAL_METRIC_COUNT];
};

/* A case, and what happened to it. */
struct record {
    struct bench_case asked;
    int number; /* from 1 */
    int slot;   /* its place in --strategy, which tells a strategy that is named twice apart */
    int source; /* where several files are read together: which it came from, the newest being 0 */
    bool users_own;        /* and whether the user chose the case, not a suite or a ladder */
    int workers;           /* that it really had; 0 if that is unknown */
    bool default_threads;  /* it asked for as many as it would have had without --threads */
    bool asked_unknown;    /* its file does not say how many it asked for, only how many it had */
    enum strategy_cut cut; /* how its strategy cuts the work into tasks */
    enum case_status status;
    char reason[160];       /* why it failed, or what was wrong */
    bool unpinned;          /* pinning was asked for, and did not take */
    struct sample *samples; /* those of each trial in turn */
    size_t sample_count;
    struct trial *trials;
    int trial_count;
    struct summary summary;
};

struct schema;

/* Start from {.schema}. */
struct results {
    const struct schema *schema;
    json_t *context;  /* may be NULL for a file that was loaded */
    double precision; /* that rounds went on for, in percent; 0 if their number was fixed */
    struct record *records;
    int count;
};

/* The new record may move at the next call. */
struct record *results_add(struct results *results, const struct bench_case *asked);
void results_free(struct results *results);

/* Adds a trial with a copy of its samples. If memory runs out, fails the case and returns false. */
bool record_add_trial(struct record *record, const struct trial *trial,
                      const struct sample *samples);

/* Raises the record's status, unless it is already as bad. */
void record_mark(struct record *record, enum case_status status, const char *reason);

/* Whether a case has a median that can be shown and compared. */
bool record_has_time(const struct record *record);

/* The index of the first case that does the same work as case `index`. */
int results_first_of_work(const struct results *results, int index);

/* The case that a summarised one is set against, or NULL. */
const struct record *results_baseline(const struct results *results, const struct record *record);

/* For each case of `of`, the index of the same case in `in`, or -1. No case is matched twice: of
 * those that were named twice, the first matches the first. The caller frees the array. */
int *results_match(const struct results *of, const struct results *in);

#endif
