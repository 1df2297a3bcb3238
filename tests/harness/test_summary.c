/* Tests how runs are paired and summarised, on scripted times whose figures are known exactly. */
#include "harness/results/ratio.h"
#include "tests/harness/scripted.h"

/* Summarises two cases and frees them. Returns the time of the first over that of the second. */
static double paired_ratio(struct results *results)
{
    results_summarise(results);
    const struct record *pair = results->records;
    double ratio = ratio_of_medians(&pair[0], &pair[1], USUAL_CONFIDENCE).value;
    assert_close(ratio_of_medians(&pair[1], &pair[0], USUAL_CONFIDENCE).value, 1 / ratio);
    results_free(results);
    return ratio;
}

TEST(a_long_turn_is_represented_by_evenly_spaced_runs)
{
    double times[32];
    for (int i = 0; i < 32; i++)
        times[i] = i < 12 ? 1 : 5; /* the 16 fastest runs alone would have a median of 1 */
    struct results results = {0};
    script_repeated(&results, "a", 1, 32, times);
    script_rounds(&results, "b", TIMES(1));
    assert_close(paired_ratio(&results), 5);
}

TEST(a_turn_that_only_one_side_took_is_not_paired)
{
    struct results results = {0};
    script_repeated(&results, "a", 1, TIMES(100, 6))->samples[1].turn = 1;
    script_rounds(&results, "b", TIMES(2))->samples[0].turn = 1;
    assert_close(paired_ratio(&results), 3);
}

TEST(two_time_outs_in_one_turn_count_as_a_tie)
{
    struct results results = {0};
    script_repeated(&results, "a", 1, TIMES(INFINITY, 2, 4));
    script_repeated(&results, "b", 1, TIMES(INFINITY, 4, 2));
    for (int i = 0; i < 3; i++)
        results.records[0].samples[i].turn = results.records[1].samples[i].turn = i;
    assert_close(paired_ratio(&results), 1);
}

TEST(the_ratio_of_totals_has_students_interval_from_six_rounds)
{
    struct results results = {0};
    script_rounds(&results, "a", TIMES(10, 10, 10, 20, 20, 20));
    struct record *twice = script_repeated(&results, "b", 3, TIMES(3, 3));
    for (int round = 3; round < 6; round++)
        script_trial(twice, TIMES(2, 2));
    results_summarise(&results);
    /* The means are 15 and 2.5. Each round's term is 1/18 + 1/30 in size, and Student's t for five
     * degrees of freedom is 2.5706. */
    double factor = exp(2.5706 * sqrt(6 * 1.2) * (1.0 / 18 + 1.0 / 30));
    assert_estimate(ratio_of_totals(results.records, twice, 0.05), 6, 6 / factor, 6 * factor);
    twice->trial_count = 5;
    assert_true(isnan(ratio_of_totals(results.records, twice, 0.05).low));
    results_free(&results);
}

TEST(percentiles_are_taken_over_all_runs)
{
    double times[101];
    for (int i = 0; i < 101; i++)
        times[i] = 101 - i;
    struct results results = {0};
    const struct summary *summary = &script_repeated(&results, "a", 1, 101, times)->summary;
    results_summarise(&results);
    assert_close(summary->min_ns, 1);
    assert_close(summary->median.value, 51);
    assert_close(summary->p95_ns, 96);
    assert_close(summary->p99_ns, 100);
    assert_close(summary->max_ns, 101);
    results_free(&results);
}

TEST(each_metric_is_reduced_in_the_way_that_it_declares)
{
    const double values[] = {9, NAN, 1, 2};
    struct results results = {0};
    struct record *record = script_repeated(&results, "a", 4, TIMES(1));
    for (int round = 0; round < 4; round++)
        for (int metric = 0; metric < TRIAL_METRIC_COUNT; metric++)
            record->trials[round].metrics[metric] = values[round];
    results_summarise(&results);
    assert_close(record->summary.of_trials[METRIC_CPU], 2);
    assert_close(record->summary.of_trials[METRIC_SHARES], 4);
    assert_close(record->summary.of_trials[METRIC_MEMORY], 9);
    results_free(&results);
}

TEST(measuring_to_a_precision_widens_the_interval)
{
    struct results results = {0};
    struct record *record = script_case(&results, "a");
    for (int round = 0; round < 20; round++)
        script_trial(record, TIMES(round + 1));
    results_summarise(&results);
    assert_estimate(record->summary.median, 10.5, 6, 15);
    results.precision = 1;
    results_summarise(&results);
    assert_estimate(record->summary.median, 10.5, 4, 17);
    results_free(&results);
}

TEST(the_baseline_must_have_run_in_the_same_rounds_and_must_not_have_failed)
{
    struct results results = {0};
    script_rounds(&results, "seq", TIMES(100));
    script_rounds(&results, "seq", TIMES(6))->trials->round = 1;
    struct record *pool = script_rounds(&results, "pool", TIMES(2));
    pool->trials->round = 1;
    results_summarise(&results);
    assert_close(pool->summary.baseline, 2);
    assert_close(pool->summary.speedup.value, 3);
    record_mark(&results.records[1], CASE_WRONG, "");
    results_summarise(&results);
    assert_true(isnan(pool->summary.speedup.value));
    results_free(&results);
}

/* Returns the summary of a case with these runs in each round, against a baseline of 150 ns. */
static struct summary against_150_ns(int runs, const double *times)
{
    struct results results = {0};
    script_repeated(&results, "seq", 6, TIMES(150));
    struct record *pool = script_repeated(&results, "pool", 6, runs, times);
    for (int round = 0; round < 6; round++) {
        results.records[0].trials[round].metrics[METRIC_FIRST] = 1000;
        pool->trials[round].metrics[METRIC_FIRST] = 500;
    }
    results_summarise(&results);
    struct summary summary = pool->summary;
    results_free(&results);
    return summary;
}

TEST(stalls_are_noted_once_they_add_more_than_15_percent)
{
    assert_int_equal(against_150_ns(TIMES(100, 100, 142)).caveats, 0);
    assert_int_equal(against_150_ns(TIMES(100, 100, 148)).caveats, CAVEAT_STALLS);
}

/* Returns the caveats of a pool after 20 rounds. In the first `stalled` of them, one of its runs
 * takes `pool_ns` and not 100 ns, and one of the baseline's takes `seq_ns` and not 150 ns. */
static unsigned caveats_after_stalls(int stalled, double pool_ns, double seq_ns)
{
    struct results results = {0};
    script_case(&results, "seq");
    script_case(&results, "pool");
    for (int round = 0; round < 20; round++) {
        script_trial(&results.records[0],
                     TIMES(150, 150, 150, 150, round < stalled ? seq_ns : 150));
        script_trial(&results.records[1],
                     TIMES(100, 100, 100, 100, round < stalled ? pool_ns : 100));
    }
    results_summarise(&results);
    unsigned caveats = results.records[1].summary.caveats;
    results_free(&results);
    return caveats;
}

TEST(stalls_are_noted_only_if_several_trials_met_them)
{
    assert_int_equal(caveats_after_stalls(1, 1e7, 150), 0);
    assert_int_equal(caveats_after_stalls(2, 1e7, 150), 0);
    assert_int_equal(caveats_after_stalls(3, 1e7, 150), CAVEAT_STALLS);
}

/* A short case can have two speeds, as the host moves its CPUs about. The mean is then worse than
 * the median with no stall at all, and one hiccup must not turn that into a note. */
TEST(one_hiccup_is_excused_in_a_case_whose_trials_have_two_speeds)
{
    struct results results = {0};
    script_case(&results, "seq");
    script_case(&results, "pool");
    for (int round = 0; round < 20; round++) {
        double usual = round < 12 ? 100 : 200;
        script_trial(&results.records[0], TIMES(150, 150, 150));
        script_trial(&results.records[1], TIMES(usual, usual, round == 0 ? 1e7 : usual));
    }
    results_summarise(&results);
    assert_int_equal(results.records[1].summary.caveats, 0);
    results_free(&results);
}

TEST(stalls_are_noted_only_if_they_cost_more_than_the_baselines_did)
{
    assert_int_equal(caveats_after_stalls(20, 1000, 1500), 0);
    assert_int_equal(caveats_after_stalls(20, 100, 1500), 0);
    assert_int_equal(caveats_after_stalls(20, 4000, 1500), CAVEAT_STALLS);
}

TEST(a_strategy_that_also_starts_faster_has_repaid_its_start_up_in_one_run)
{
    assert_close(against_150_ns(TIMES(100)).repaid_runs, 1);
}

/* Returns the caveats of a case with these times in its rounds, against a baseline of 300 ns. */
static unsigned caveats_on(int workers, int cpus, int rounds, const double *times)
{
    struct results results = {.context = json_pack("{si}", "num_cpus", cpus)};
    script_repeated(&results, "seq", rounds, TIMES(300));
    struct record *pool = script_rounds(&results, "pool", rounds, times);
    pool->workers = workers;
    results_summarise(&results);
    unsigned caveats = pool->summary.caveats;
    results_free(&results);
    return caveats;
}

TEST(a_speed_up_is_marked_only_if_it_is_clearly_above_the_cpus_in_use)
{
    assert_int_equal(caveats_on(8, 2, TIMES(100, 100, 100, 100, 100, 100)), CAVEAT_ABOVE_CPUS);
    assert_int_equal(caveats_on(2, 8, TIMES(100, 100, 100, 100, 100, 100)), CAVEAT_ABOVE_CPUS);
    assert_int_equal(caveats_on(8, 8, TIMES(100, 100, 100, 100, 100, 100)), 0);
    assert_int_equal(caveats_on(2, 2, TIMES(100, 100, 100, 100, 100, 150)), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_turn_is_represented_by_evenly_spaced_runs),
        cmocka_unit_test(a_turn_that_only_one_side_took_is_not_paired),
        cmocka_unit_test(two_time_outs_in_one_turn_count_as_a_tie),
        cmocka_unit_test(the_ratio_of_totals_has_students_interval_from_six_rounds),
        cmocka_unit_test(percentiles_are_taken_over_all_runs),
        cmocka_unit_test(each_metric_is_reduced_in_the_way_that_it_declares),
        cmocka_unit_test(measuring_to_a_precision_widens_the_interval),
        cmocka_unit_test(the_baseline_must_have_run_in_the_same_rounds_and_must_not_have_failed),
        cmocka_unit_test(stalls_are_noted_once_they_add_more_than_15_percent),
        cmocka_unit_test(stalls_are_noted_only_if_several_trials_met_them),
        cmocka_unit_test(one_hiccup_is_excused_in_a_case_whose_trials_have_two_speeds),
        cmocka_unit_test(stalls_are_noted_only_if_they_cost_more_than_the_baselines_did),
        cmocka_unit_test(a_strategy_that_also_starts_faster_has_repaid_its_start_up_in_one_run),
        cmocka_unit_test(a_speed_up_is_marked_only_if_it_is_clearly_above_the_cpus_in_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
