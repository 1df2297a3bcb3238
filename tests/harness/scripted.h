/* Builds cases from scripted times, so that a test can expect exact figures. */
#ifndef TESTS_SCRIPTED_H
#define TESTS_SCRIPTED_H

#include <stdlib.h>

#include "harness/results/summary.h"
#include "support/program.h"
#include "tests/unit.h"
#include "workloads/registry.h"

/* Expands to two arguments: the number of times, and an array of them. INFINITY is a time-out. */
#define TIMES(...)                                                                                 \
    (int)(sizeof((const double[]){__VA_ARGS__}) / sizeof(double)), ((const double[]){__VA_ARGS__})

/* Requires two numbers to agree to four significant digits. NAN agrees with nothing. */
#define assert_close(actual, expected)                                                             \
    do {                                                                                           \
        if (!(fabs((actual) - (double)(expected)) <= 1e-4 * fabs((double)(expected))))             \
            fail_msg("%s is %.9g, not %.9g", #actual, (actual), (double)(expected));               \
    } while (0)

#define assert_estimate(actual, expected_value, expected_low, expected_high)                       \
    do {                                                                                           \
        assert_close((actual).value, expected_value);                                              \
        assert_close((actual).low, expected_low);                                                  \
        assert_close((actual).high, expected_high);                                                \
    } while (0)

/* Adds a case that has no trials yet. The record may move when the next case is added. */
static inline struct record *script_case(struct results *results, const char *strategy)
{
    struct bench_case asked = case_new(&empty_workload, "empty");
    snprintf(asked.strategy, sizeof asked.strategy, "%s", strategy);
    struct record *record = results_add(results, &asked);
    record->workers = 2;
    return record;
}

/* Adds a trial to the case, in the round after its last one. All the runs are in turn 0. */
static inline struct trial *script_trial(struct record *record, int runs, const double *times)
{
    g_autofree struct sample *samples = g_new0(struct sample, (size_t)runs);
    struct trial trial = trial_new(record->trial_count, 1);
    for (; trial.runs < runs; trial.runs++) {
        samples[trial.runs] = sample_new(times[trial.runs]);
        if (isinf(times[trial.runs]))
            samples[trial.runs].outcome = OUTCOME_TIMEOUT;
    }
    assert_true(record_add_trial(record, &trial, samples));
    return &record->trials[record->trial_count - 1];
}

/* Adds a case that has one run in each round. */
static inline struct record *script_rounds(struct results *results, const char *strategy,
                                           int rounds, const double *times)
{
    struct record *record = script_case(results, strategy);
    for (int round = 0; round < rounds; round++)
        script_trial(record, 1, &times[round]);
    return record;
}

/* Adds a case that has the same runs in every round. */
static inline struct record *script_repeated(struct results *results, const char *strategy,
                                             int rounds, int runs, const double *times)
{
    struct record *record = script_case(results, strategy);
    for (int round = 0; round < rounds; round++)
        script_trial(record, runs, times);
    return record;
}

#endif
