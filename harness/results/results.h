/* What a benchmark measured: samples, trials, and their summary. */
#ifndef HARNESS_RESULTS_H
#define HARNESS_RESULTS_H

#include <jansson.h>

#include "harness/results/case.h"
#include "harness/results/stats.h"

enum { FORMAT_VERSION = 1, FEWEST_TRIALS = 6 /* for an interval of 95% */ };

#define INTERVAL_RISK 0.05

enum outcome { OUTCOME_OK, OUTCOME_TIMEOUT, OUTCOME_WRONG };

/* One row of the runs file. Each figure is a mean over the trial's `inner`, or NAN. */
struct sample {
    double wall_ns, guesses;
    float plan_ns, apply_ns, cancelled;
    enum outcome outcome;
};

struct trial {
    int round; /* from 0 */
    int runs, inner;
    double median_ns, cpu_ns, switches, setup_ns, max_rss_kb;
    double alone; /* the share of its runs that the caller did without the workers */
};

/* A later one outranks an earlier. */
enum case_status { CASE_OK, CASE_BUDGET, CASE_TIMEOUT, CASE_PARTIAL, CASE_FAILED, CASE_WRONG };

/* Their names, ended by NULL. */
extern const char *const outcome_names[], *const case_status_names[];

/* All are doubles, so that NAN can stand for an empty field. */
struct summary {
    double runs, trials;
    struct estimate median, speedup;
    double mean_ns, min_ns, p95_ns, p99_ns, max_ns;
    double cpu_ns, switches, setup_ns, max_rss_kb;
    double plan_ns, apply_ns, guesses, timeouts, inner, alone;
    double baseline; /* the number of the case that the speed-up is against */
};

/* The summary's columns, in order, ended by one with no name. */
extern const struct summary_column {
    const char *name;
    size_t offset;
} summary_columns[];

struct record {
    struct bench_case asked;
    int number; /* from 1 */
    int slot;   /* which of the strategies named it came from */
    enum case_status status;
    char reason[160];       /* why it failed, or what was wrong */
    bool unpinned;          /* pinning was asked for, and did not take */
    struct sample *samples; /* those of each trial in turn */
    size_t sample_count;
    struct trial *trials;
    int trial_count;
    struct summary summary;
};

/* Start from {0}. */
struct results {
    json_t *context; /* may be NULL for a file that was loaded */
    struct record *records;
    int count;
};

/* The new record may move at the next call. */
struct record *results_add(struct results *results, const struct bench_case *asked);
void results_free(struct results *results);

/* Works out the summary of every case from its samples. */
void results_summarise(struct results *results);

/* The case of `in` that is the same as case `index` of `of`, or NULL. Of cases that were named
 * twice, the first matches the first and the second the second. */
struct record *results_counterpart(const struct results *in, const struct results *of, int index);

/* Whether a case has a median that can be shown and compared. */
bool record_has_time(const struct record *record);

/* The median of the ratios of a's trials to b's, paired by round. */
struct estimate record_ratio(const struct record *a, const struct record *b, double risk);

#endif
