/* Tests how often intervals hold the truth, and how stalls are treated, on seeded random times. */
#include <stdlib.h>

#include "harness/analyse/compare.h"
#include "harness/results/summary.h"
#include "libsudoku/random.h"
#include "tests/harness/scripted.h"
#include "workloads/registry.h"

static double uniform(struct sudoku_random *random)
{
    return ((double)(sudoku_random_next(random) >> 11) + 0.5) / 0x1p53;
}

/* Returns a random factor with a long tail, and a median of exactly 1. */
static double noise(struct sudoku_random *random, double spread)
{
    double u = uniform(random);
    return pow(u / (1 - u), spread);
}

TEST(ranks_for_repeated_looks_are_those_of_robbins)
{
    static const size_t ranks[][2] = {{7, 0}, {8, 1}, {20, 4}, {50, 15}, {100, 35}};
    for (size_t i = 0; i < sizeof ranks / sizeof *ranks; i++)
        assert_int_equal(stats_interval_rank(ranks[i][0], (struct confidence){0.05, true}),
                         ranks[i][1]);
}

/* Runs 2,000 experiments that each look at the interval after every one of 200 samples. Returns how
 * many of them ever miss the true median. */
static int misses_in_repeated_looks(struct confidence confidence)
{
    enum { LOOKS = 200 };
    size_t ranks[LOOKS + 1];
    for (size_t n = 1; n <= LOOKS; n++)
        ranks[n] = stats_interval_rank(n, confidence);
    struct sudoku_random random = {1};
    int misses = 0;
    for (int experiment = 0; experiment < 2000; experiment++) {
        bool missed = false;
        for (size_t n = 1, below = 0; n <= LOOKS; n++) {
            below += noise(&random, 0.5) < 1;
            missed |= below < ranks[n] || n - below < ranks[n];
        }
        misses += missed;
    }
    return misses;
}

TEST(only_the_interval_for_repeated_looks_holds_at_every_look)
{
    assert_in_range(misses_in_repeated_looks((struct confidence){0.05, true}), 20, 100);
    assert_true(misses_in_repeated_looks((struct confidence){0.05, false}) > 400);
}

/* The expected values come from scipy.stats.t.isf(risk / 2, degrees). */
TEST(student_bounds_agree_with_scipy)
{
    static const double known[][3] = {{0.05, 1, 12.706},
                                      {0.05, 2, 4.303},
                                      {0.05, 5, 2.571},
                                      {0.01, 19, 2.861},
                                      {0.001, 8, 5.041}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        assert_true(fabs(stats_student_bound(known[i][0], (int)known[i][1]) - known[i][2]) < 0.001);
}

struct times {
    double ns;
    double spread;   /* how much the trials differ from each other */
    double stall_ns; /* the time that is added to every 25th run */
    double first_ns;
    int trials, runs, workers;
};

static struct record *add_case(struct results *results, const char *strategy, struct times times,
                               struct sudoku_random *random)
{
    struct bench_case asked = case_new(&solve_workload, "solve");
    snprintf(asked.strategy, sizeof asked.strategy, "%s", strategy);
    struct record *record = results_add(results, &asked);
    record->workers = times.workers;
    for (int round = 0; round < times.trials; round++) {
        struct sample samples[50];
        struct trial trial = trial_new(round, 1);
        double usual_ns = times.ns * noise(random, times.spread);
        trial.metrics[METRIC_FIRST] = times.first_ns;
        for (; trial.runs < times.runs; trial.runs++) {
            samples[trial.runs] =
                sample_new(usual_ns + (trial.runs % 25 == 24 ? times.stall_ns : 0));
            samples[trial.runs].turn = trial.runs / 5;
        }
        record_add_trial(record, &trial, samples);
    }
    return record;
}

TEST(the_interval_of_two_files_holds_the_true_ratio_95_times_in_100)
{
    struct sudoku_random random = {3};
    int misses = 0;
    for (int comparison = 0; comparison < 2000; comparison++) {
        struct results pair = {0};
        for (int side = 0; side < 2; side++)
            add_case(&pair, "a",
                     (struct times){.ns = 1000, .spread = 0.05, .trials = 20, .runs = 1}, &random);
        results_summarise(&pair);
        struct estimate ratio =
            judge(&(struct judging){0}, &pair.records[0], &pair.records[1]).ratio;
        misses += !(ratio.low <= 1 && 1 <= ratio.high);
        results_free(&pair);
    }
    assert_in_range(misses, 1, 100);
}

static struct results against_seq(struct times times)
{
    struct sudoku_random random = {5};
    struct results results = {.context = json_pack("{si}", "num_cpus", 2)};
    times.spread = 0.01;
    times.trials = 20;
    times.runs = 50;
    times.workers = 2;
    add_case(&results, "seq", (struct times){540000, 0.01, 0, 600000, 20, 50, 1}, &random);
    add_case(&results, "mine", times, &random);
    results_summarise(&results);
    return results;
}

TEST(stalls_show_in_the_sustained_speed_up_which_is_then_the_one_to_act_on)
{
    struct results results = against_seq((struct times){.ns = 300000, .stall_ns = 20e6});
    const struct record *seq = &results.records[0], *mine = &results.records[1];
    assert_in_range(lround(100 * mine->summary.speedup.value), 177, 183);
    assert_in_range(lround(100 * mine->summary.sustained.value), 48, 50);
    assert_int_equal(mine->summary.caveats, CAVEAT_STALLS);
    assert_true(record_speedup(mine).high < 1 && isnan(mine->summary.repaid_runs));
    for (int paired = 0; paired < 2; paired++)
        assert_int_equal(
            judge(&(struct judging){.threshold = 10, .cases = 1, .paired = paired}, seq, mine)
                .verdict,
            VERDICT_SLOWER_IN_TOTAL);
    results_free(&results);
}

TEST(start_up_is_repaid_by_the_gain_of_each_later_run)
{
    struct results results =
        against_seq((struct times){.ns = 300000, .first_ns = 600000 + 10.5 * 240000});
    assert_int_equal(results.records[1].summary.caveats, 0);
    assert_int_equal(lround(results.records[1].summary.repaid_runs), 12);
    results_free(&results);
}

TEST(a_speed_up_that_threads_cannot_explain_is_marked)
{
    enum { GUESSES = 1 };
    struct results results = against_seq((struct times){.ns = 100000});
    assert_int_equal(results.records[1].summary.caveats, CAVEAT_ABOVE_CPUS);
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < results.records[side].sample_count; i++)
            results.records[side].samples[i].metrics[GUESSES] = side ? 10 : 100;
    results_summarise(&results);
    assert_int_equal(results.records[1].summary.caveats, CAVEAT_ABOVE_CPUS | CAVEAT_OTHER_WORK);
    results_free(&results);
}

TEST(turns_cancel_a_drift_within_a_trial)
{
    struct results results = against_seq((struct times){.ns = 300000});
    struct sudoku_random random = {9};
    for (size_t i = 0; i < results.records->sample_count; i += 5) {
        double drift = noise(&random, 1);
        for (int run = 0; run < 10; run++)
            results.records[run % 2].samples[i + (size_t)run / 2].wall_ns *= drift;
    }
    results_summarise(&results);
    assert_true(record_uncertainty(&results.records[1]) < 0.02);
    assert_true(stats_uncertainty(results.records[1].summary.median) > 0.1);
    results_free(&results);
}

enum { STALL_TRIALS = 20, STALL_RUNS = 3 };

/* Adds a case whose runs take `ns` on average, and then stall at random with the given chance. */
static void add_stalling_case(struct results *results, const char *strategy, double ns,
                              double chance, double stall_ns, struct sudoku_random *random)
{
    struct record *record = script_case(results, strategy);
    for (int round = 0; round < STALL_TRIALS; round++) {
        double times[STALL_RUNS], usual_ns = ns * (0.95 + 0.1 * uniform(random));
        for (int run = 0; run < STALL_RUNS; run++)
            times[run] = usual_ns + (uniform(random) < chance ? stall_ns : 0);
        script_trial(record, STALL_RUNS, times);
    }
}

static bool holds(struct estimate interval, double truth)
{
    return interval.low <= truth && truth <= interval.high;
}

/* `stalls` is the number that one set of trials expects. The baseline and the other case take turns
 * to be the one that stalls. An interval that is withheld counts as a miss. */
static void assert_coverage(double ns, double stalls, double stall_ns)
{
    enum { EXPERIMENTS = 200 };
    struct sudoku_random random = {11};
    double chance = stalls / (STALL_TRIALS * STALL_RUNS), true_mean = ns + chance * stall_ns;
    int sustained_held = 0, mean_held = 0;
    for (int experiment = 0; experiment < EXPERIMENTS; experiment++) {
        int stalling = experiment % 2;
        struct results results = {0};
        add_stalling_case(&results, "seq", ns, stalling ? 0 : chance, stall_ns, &random);
        add_stalling_case(&results, "pool", ns, stalling ? chance : 0, stall_ns, &random);
        results_summarise(&results);
        sustained_held +=
            holds(results.records[1].summary.sustained, stalling ? ns / true_mean : true_mean / ns);
        mean_held += holds(results.records[stalling].summary.mean, true_mean);
        results_free(&results);
    }
    assert_in_range(sustained_held, EXPERIMENTS * 9 / 10, EXPERIMENTS);
    assert_in_range(mean_held, EXPERIMENTS * 9 / 10, EXPERIMENTS);
}

TEST(intervals_of_total_time_hold_the_truth_90_times_in_100_though_stalls_are_rare)
{
    static const double stalls[] = {0.1, 0.5, 1, 3, 10};
    for (size_t i = 0; i < sizeof stalls / sizeof *stalls; i++) {
        assert_coverage(2e3, stalls[i], 1e5);
        assert_coverage(2e3, stalls[i], 20e6);
        assert_coverage(5e6, stalls[i], 20e6);
    }
    /* Longer stalls are covered once they are common enough to be seen. */
    assert_coverage(5e6, 3, 1e9);
}

TEST(the_allowance_for_unseen_stalls_shrinks_as_more_time_is_measured)
{
    struct results results = {0};
    script_repeated(&results, "seq", 6, TIMES(1e9));
    struct record *pool = script_repeated(&results, "pool", 6, TIMES(5e8));
    results_summarise(&results);
    /* Three stalls of 20 ms are 2% of the pool's 3 s, and 1% of the baseline's 6 s. */
    assert_estimate(pool->summary.mean, 5e8, 5e8, 5e8 * 1.02);
    assert_estimate(pool->summary.sustained, 2, 2 / 1.02, 2 * 1.01);
    for (int round = 0; round < 6; round++)
        pool->trials[round].inner = 2;
    results_summarise(&results);
    assert_close(pool->summary.mean.high, 5e8 * 1.01);
    results_free(&results);
}

TEST(a_single_huge_stall_does_not_raise_the_lower_end_of_the_mean)
{
    struct results results = {0};
    struct record *record = script_repeated(&results, "pool", 5, TIMES(100, 100, 100));
    script_trial(record, TIMES(100, 100, 1e9 + 100));
    results_summarise(&results);
    assert_close(record->summary.mean.low, 100);
    results_free(&results);
}

TEST(unseen_stalls_may_be_as_long_as_the_longest_that_was_seen)
{
    struct results results = {0};
    struct record *record = script_repeated(&results, "pool", 6, TIMES(1e8, 1e8, 4e8));
    results_summarise(&results);
    /* Three more stalls of 300 ms would add a quarter to the 3.6 s that were measured. */
    assert_estimate(record->summary.mean, 2e8, 2e8 * (1 - 0.3 / 3.6), 2e8 * 1.25);
    results_free(&results);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_for_repeated_looks_are_those_of_robbins),
        cmocka_unit_test(only_the_interval_for_repeated_looks_holds_at_every_look),
        cmocka_unit_test(student_bounds_agree_with_scipy),
        cmocka_unit_test(the_interval_of_two_files_holds_the_true_ratio_95_times_in_100),
        cmocka_unit_test(stalls_show_in_the_sustained_speed_up_which_is_then_the_one_to_act_on),
        cmocka_unit_test(start_up_is_repaid_by_the_gain_of_each_later_run),
        cmocka_unit_test(a_speed_up_that_threads_cannot_explain_is_marked),
        cmocka_unit_test(turns_cancel_a_drift_within_a_trial),
        cmocka_unit_test(
            intervals_of_total_time_hold_the_truth_90_times_in_100_though_stalls_are_rare),
        cmocka_unit_test(the_allowance_for_unseen_stalls_shrinks_as_more_time_is_measured),
        cmocka_unit_test(a_single_huge_stall_does_not_raise_the_lower_end_of_the_mean),
        cmocka_unit_test(unseen_stalls_may_be_as_long_as_the_longest_that_was_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
