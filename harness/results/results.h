/* Holds what a benchmark measured. A struct results has a record for each case. A record has the
 * case's trials, their samples, and a summary of them. Any figure that was not measured is NAN. */
#ifndef HARNESS_RESULTS_H
#define HARNESS_RESULTS_H

#include <jansson.h>

#include "harness/results/case.h"
#include "harness/results/sample.h"
#include "harness/results/stats.h"
#include "strategies/strategy.h"

enum {
    FORMAT_VERSION = 1, /* the version of the result files */
    FEWEST_TRIALS = 6,  /* fewer trials than this cannot give a 95% interval for a median */
};

/* The chance that an interval misses the true value. */
#define INTERVAL_RISK 0.05
#define USUAL_CONFIDENCE ((struct confidence){.risk = INTERVAL_RISK})

/* A metric is a figure that is recorded beside the time. This declaration decides its CSV columns,
 * and how it is summarised and read back. */
struct metric {
    const char *column; /* the name ends in the unit, if there is one */
    /* How its many values become one in the summary. */
    enum reduction { REDUCE_MEDIAN, REDUCE_MEAN, REDUCE_MAX } reduction;
    bool in_runs, in_summary; /* which of the two CSV files have its column */
    /* Set this if the metric measures how much work was done. A case that differs from its baseline
     * on it gets CAVEAT_OTHER_WORK. */
    bool counts_work;
};

/* The declaration of each enum trial_metric. */
extern const struct metric trial_metrics[TRIAL_METRIC_COUNT];

/* The statuses are in order from best to worst. A case has the worst that applies to it. */
enum case_status { CASE_OK, CASE_BUDGET, CASE_TIMEOUT, CASE_PARTIAL, CASE_FAILED, CASE_WRONG };

/* The names that the CSV files use for enum run_outcome, enum case_status and enum strategy_cut.
 * Each list ends with NULL. */
extern const char *const run_outcome_names[], *const case_status_names[], *const cut_names[];

/* Each caveat is a reason not to take a speed-up at face value. */
enum caveat {
    CAVEAT_STALLS = 1,      /* The speed-up in total time is clearly below that of the medians. */
    CAVEAT_ABOVE_CPUS = 2,  /* The speed-up is more than the CPUs in use could give. */
    CAVEAT_OTHER_WORK = 4,  /* The baseline did a different amount of work. */
    CAVEAT_RACY = 8,        /* The case is wrong by design, so it gets no speed-up. */
    CAVEAT_OVER_QUOTA = 16, /* A CPU quota may not let the gain last, so it gets no interval. */
};

/* The name of each caveat, from the lowest bit up. The list ends with NULL. */
extern const char *const caveat_names[];

/* A summary is one row of the summary file. Its counts are doubles so that they too can be NAN. */
struct summary {
    double runs, trials, timeouts, inner;
    struct estimate median, mean; /* the time of a run, in nanoseconds */
    struct estimate speedup;      /* how many times faster than the baseline a typical run is */
    struct estimate sustained;    /* the same for total time, in which every stall counts */
    struct estimate once;         /* the same for the first run of a process, with its start-up */
    unsigned caveats;             /* a set of enum caveat */
    double repaid_runs;           /* the runs that a faster strategy needs to repay its start-up */
    double min_ns, p95_ns, p99_ns, max_ns;
    double baseline;                  /* the number of the case that the speed-ups are against */
    double of_runs[MOST_RUN_METRICS]; /* the workload's metrics */
    double of_trials[TRIAL_METRIC_COUNT]; /* the harness's metrics */
};

/* A record is a case together with all that was measured of it. */
struct record {
    struct bench_case asked;
    int number; /* counted from 1 */
    int slot;   /* its position in --strategy, which differs when a strategy is named twice */

    /* The report sets these four when it reads several files together. */
    int source;          /* the file that the record came from; the newest is 0 */
    bool chosen_by_user; /* whether the user chose the case, and not a suite or `breakeven` */
    bool is_main;        /* whether it is the one case that sums up what its user asked for */
    const char *answer;  /* what `advise` or `program` said of its invocation, or NULL; interned */

    int workers;           /* the number of workers that it really had, or 0 if that is unknown */
    bool default_threads;  /* whether it asked for as many as it would have had without --threads */
    bool asked_unknown;    /* whether its file is too old to say how many it asked for */
    enum strategy_cut cut; /* how its strategy cuts the work into tasks */
    enum case_status status;
    char reason[160];       /* why it failed, or what was wrong with its answer */
    bool unpinned;          /* whether pinning was asked for but did not take effect */
    struct sample *samples; /* all the samples of the first trial, then of the second, and so on */
    size_t sample_count;
    struct trial *trials; /* in the order of their rounds */
    int trial_count;
    struct summary summary;
};

struct schema;

/* To start, set `schema` and leave the rest zero. */
struct results {
    const struct schema *schema;
    json_t *context;  /* see context.h; NULL if a CSV file was loaded without its JSON file */
    double precision; /* the value of --precision, in percent, or 0 if the rounds were fixed */
    /* The axes on which the user of `breakeven` chose values. A sweep then takes in cases that are
     * not at the default there. The list ends with NULL. */
    const struct axis *chosen_axes[MOST_CASE_AXES];
    struct record *records;
    int count;
};

/* Adds a record for the case, and returns it. The next call may move all the records. The record's
 * `cut` is that of the built-in strategy, so for a plug-in the caller must set it. */
struct record *results_add(struct results *results, const struct bench_case *asked);

/* Frees the records and the context, and leaves `results` ready to be used again. */
void results_free(struct results *results);

/* Adds a trial and a copy of its samples. If memory runs out, it marks the case as failed and
 * returns false. */
bool record_add_trial(struct record *record, const struct trial *trial,
                      const struct sample *samples);

/* Sets the record's status and reason, unless its status is already at least as bad. */
void record_mark(struct record *record, enum case_status status, const char *reason);

/* Returns whether the case has a median that can be shown and compared. */
bool record_has_time(const struct record *record);

/* Returns whether the case has its four shares. They start at summary.of_trials[METRIC_SHARES]. */
bool record_is_explained(const struct record *record);

/* Returns the index of the first case that does the same work as case `index`. */
int results_first_of_work(const struct results *results, int index);

/* Returns the baseline of a summarised case, or NULL if it has none. */
const struct record *results_baseline(const struct results *results, const struct record *record);

/* Returns an array that gives, for each case of `of`, the index of the same case in `in`, or -1. No
 * case is matched twice: if both sides hold a case twice, the first matches the first and the
 * second the second. The caller frees the array. */
int *results_match(const struct results *of, const struct results *in);

#endif
