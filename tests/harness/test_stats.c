/* Tests the statistics against NumPy and SciPy, and the coverage of their intervals by
 * simulation. */
#include <math.h>
#include <stdlib.h>

#include "harness/results/summary.h"
#include "libsudoku/random.h"
#include "tests/unit.h"
#include "workloads/registry.h"

#define assert_near(a, b) assert_true(fabs((a) - (b)) < 1e-9)

/* The expected values come from numpy.quantile. */
TEST(quantiles_agree_with_numpy)
{
    static const double expected[][2] = {{0, 377},      {0.25, 393.25}, {0.5, 403},
                                         {0.95, 932.5}, {0.99, 1218.5}, {1, 1290}};
    double values[] = {412, 388, 1290, 401, 395, 377, 640, 420, 399, 405, 383, 455};
    struct estimate median = stats_median(values, 12, USUAL_CONFIDENCE);
    assert_true(median.value == 403 && median.low == 388 && median.high == 455);
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_near(stats_quantile(values, 12, expected[i][0]), expected[i][1]);
    assert_true(isnan(stats_quantile(values, 0, 0.5)));
}

/* Each expected rank is the largest k with 2 * scipy.stats.binom.cdf(k - 1, n, 0.5) <= risk. */
TEST(interval_ranks_agree_with_scipy)
{
    static const double risks[] = {0.05, 0.01, 0.001};
    static const size_t ranks[][4] = {
        {1, 0, 0, 0},      {5, 0, 0, 0},          {6, 1, 0, 0},          {8, 1, 1, 0},
        {9, 2, 1, 0},      {11, 2, 1, 1},         {12, 3, 2, 1},         {20, 6, 4, 3},
        {100, 40, 37, 34}, {1000, 469, 459, 448}, {2000, 956, 942, 926}, {20000, 9861, 9818, 9767},
    };
    for (size_t i = 0; i < sizeof ranks / sizeof *ranks; i++)
        for (size_t risk = 0; risk < 3; risk++)
            assert_int_equal(
                stats_interval_rank(ranks[i][0], (struct confidence){.risk = risks[risk]}),
                ranks[i][risk + 1]);
}

/* Returns a random factor whose tail is as long as that of real timings, and whose median is
 * exactly 1. */
static double noise(struct sudoku_random *random)
{
    double uniform = ((double)(sudoku_random_next(random) >> 11) + 0.5) / 0x1p53;
    return sqrt(uniform / (1 - uniform));
}

TEST(intervals_hold_the_true_median_95_times_in_100)
{
    static const size_t counts[] = {6, 10, 20, 50};
    struct sudoku_random random = {1};
    for (size_t c = 0; c < sizeof counts / sizeof *counts; c++) {
        int held = 0;
        for (int experiment = 0; experiment < 10000; experiment++) {
            double values[50];
            for (size_t i = 0; i < counts[c]; i++)
                values[i] = noise(&random);
            struct estimate median = stats_median(values, counts[c], USUAL_CONFIDENCE);
            held += median.low <= 1 && 1 <= median.high;
        }
        assert_in_range(held, 9500, 9850);
    }
}

/* Adds a case with one run in each trial. INFINITY is a time-out, and NAN is a round that the case
 * missed. */
static void add_case(struct results *results, const char *strategy, const double *times, int rounds)
{
    const struct bench_case asked = case_new(&empty_workload, "empty");
    struct record *record = results_add(results, &asked);
    snprintf(record->asked.strategy, sizeof record->asked.strategy, "%s", strategy);
    record->slot = record->number;
    record->samples = calloc((size_t)rounds, sizeof *record->samples);
    record->trials = calloc((size_t)rounds, sizeof *record->trials);
    for (int round = 0; round < rounds; round++) {
        if (isnan(times[round]))
            continue;
        record->trials[record->trial_count++] =
            (struct trial){.round = round, .runs = 1, .inner = 1};
        record->samples[record->sample_count++] = (struct sample){
            .wall_ns = times[round], .outcome = isinf(times[round]) ? OUTCOME_TIMEOUT : OUTCOME_OK};
    }
}

TEST(speed_ups_hold_the_truth_95_times_in_100_though_the_machine_drifts)
{
    struct sudoku_random random = {2};
    int held = 0, clear = 0;
    for (int experiment = 0; experiment < 4000; experiment++) {
        double slow[20], fast[20];
        for (int round = 0; round < 20; round++) {
            double drift = noise(&random);
            slow[round] = 1.2 * drift * pow(noise(&random), 0.05);
            fast[round] = drift * pow(noise(&random), 0.05);
        }
        struct results results = {0};
        add_case(&results, "seq", slow, 20);
        add_case(&results, "pool", fast, 20);
        results_summarise(&results);
        struct estimate speedup = results.records[1].summary.speedup;
        held += speedup.low <= 1.2 && 1.2 <= speedup.high;
        clear += speedup.low > 1;
        results_free(&results);
    }
    assert_in_range(held, 3800, 3900);
    assert_in_range(clear, 3960, 4000); /* Only pairing by round can see 20% in such drift. */
}

TEST(the_baseline_is_the_first_seq_and_rounds_pair_by_number)
{
    struct results results = {0};
    add_case(&results, "omp", (const double[]){NAN, 10, 20, 40, 80, 160}, 6);
    results_summarise(&results);
    assert_true(isnan(results.records[0].summary.speedup.value));
    assert_true(isnan(results.records[0].summary.median.low)); /* five trials are too few */

    add_case(&results, "seq", (const double[]){15, 30, 60, 120, 240, 480}, 6);
    add_case(&results, "seq", (const double[]){1, 1, 1, 1, 1, 1}, 6);
    results_summarise(&results);
    assert_near(results.records[0].summary.baseline, 2);
    assert_near(results.records[0].summary.speedup.value, 3);
    results_free(&results);
}

TEST(a_time_out_counts_as_slower_than_any_time_and_gives_no_speed_up)
{
    struct results results = {0};
    add_case(&results, "seq", (const double[]){1, 1, 1}, 3);
    add_case(&results, "omp", (const double[]){INFINITY, 2, 4}, 3);
    results_summarise(&results);
    const struct summary *summary = &results.records[1].summary;
    assert_near(summary->median.value, 4);
    assert_near(summary->timeouts, 1);
    assert_true(isnan(summary->speedup.value));
    results_free(&results);
}

TEST(uncertainty_goes_by_the_further_end_of_an_interval)
{
    assert_near(stats_uncertainty((struct estimate){10, 9, 13}), 0.3);
    assert_near(stats_uncertainty((struct estimate){10, 6, 11}), 0.4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_agree_with_numpy),
        cmocka_unit_test(interval_ranks_agree_with_scipy),
        cmocka_unit_test(intervals_hold_the_true_median_95_times_in_100),
        cmocka_unit_test(speed_ups_hold_the_truth_95_times_in_100_though_the_machine_drifts),
        cmocka_unit_test(the_baseline_is_the_first_seq_and_rounds_pair_by_number),
        cmocka_unit_test(a_time_out_counts_as_slower_than_any_time_and_gives_no_speed_up),
        cmocka_unit_test(uncertainty_goes_by_the_further_end_of_an_interval),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
