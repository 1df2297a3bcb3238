/* Tests the verdicts of `bench compare` and its exit status, on scripted times. */
#include <stdlib.h>
#include <unistd.h>

#include "harness/analyse/compare.h"
#include "harness/results/ratio.h"
#include "tests/harness/scripted.h"

static const struct judging PAIRED = {.threshold = 10, .cases = 1, .paired = true};
static const struct judging UNPAIRED = {.threshold = 10, .cases = 1};

/* Returns two summarised cases. The old one takes 100 ns in every round, and the new one takes the
 * given times. With six rounds, the interval of their ratio spans all the rounds. */
static struct results old_and_new(int rounds, const double *times)
{
    struct results results = {0};
    script_repeated(&results, "pool", rounds, TIMES(100));
    script_rounds(&results, "pool", rounds, times);
    results_summarise(&results);
    return results;
}

static struct judgement judge_and_free(struct judging how, struct results pair)
{
    struct judgement judgement = judge(&how, &pair.records[0], &pair.records[1]);
    results_free(&pair);
    return judgement;
}

#define paired_verdict(...) judge_and_free(PAIRED, old_and_new(TIMES(__VA_ARGS__))).verdict

TEST(a_verdict_needs_the_whole_interval_on_one_side_of_the_threshold)
{
    assert_int_equal(paired_verdict(111, 120, 120, 120, 120, 120), VERDICT_SLOWER);
    assert_int_equal(paired_verdict(90, 120, 120, 120, 120, 120), VERDICT_INCONCLUSIVE);
    assert_int_equal(paired_verdict(91, 95, 95, 95, 95, 95), VERDICT_SAME);
    assert_int_equal(paired_verdict(100, 100, 100, 100, 100, 109), VERDICT_SAME);
    assert_int_equal(paired_verdict(100, 100, 100, 100, 100, 111), VERDICT_INCONCLUSIVE);
    assert_int_equal(paired_verdict(90, 100, 100, 100, 100, 100), VERDICT_INCONCLUSIVE);
    assert_int_equal(paired_verdict(80, 80, 80, 80, 80, 90), VERDICT_FASTER);
}

TEST(repeated_looks_widen_both_intervals)
{
    struct results pair = old_and_new(TIMES(200, 210, 220, 230, 240, 250));
    struct judging how = PAIRED;
    how.repeated_looks = true;
    /* The look after six rounds gets 6 / (6 x 7) of the risk. */
    double low = ratio_of_totals(&pair.records[1], &pair.records[0], 0.05 / 7).low;
    struct judgement judgement = judge_and_free(how, pair);
    assert_true(isnan(judgement.ratio.low));
    assert_close(judgement.total.low, low);
}

TEST(drift_widens_the_intervals_of_two_files)
{
    struct judging how = UNPAIRED;
    how.drift = 20;
    struct judgement judgement =
        judge_and_free(how, old_and_new(TIMES(150, 150, 150, 150, 150, 150)));
    assert_estimate(judgement.ratio, 1.5, 1.25, 1.8);
    assert_estimate(judgement.total, 1.5, 1.25, 1.8);
}

TEST(the_errors_of_two_files_and_the_drift_add_as_squares)
{
    struct results pair = old_and_new(TIMES(120, 120, 120, 120, 120, 120));
    pair.records[0].summary.median = (struct estimate){100, 100 / exp(0.1), 100};
    pair.records[1].summary.median = (struct estimate){120, 120, 120 * exp(0.2)};
    struct judging how = UNPAIRED;
    how.drift = 100 * expm1(0.2);
    struct judgement judgement = judge_and_free(how, pair);
    assert_estimate(judgement.ratio, 1.2, 1.2 / exp(0.3), 1.2 * exp(0.3));
}

static bool is_clear(struct results pair)
{
    struct judging how = PAIRED;
    how.repeated_looks = true;
    bool clear = comparison_is_clear(&how, &pair.records[0], &pair.records[1]);
    results_free(&pair);
    return clear;
}

TEST(rounds_go_on_until_the_verdict_would_hold_at_every_look)
{
    struct results few = old_and_new(TIMES(100, 100, 100, 100, 100, 100, 100));
    assert_false(is_clear(few));
    assert_true(is_clear(old_and_new(TIMES(100, 100, 100, 100, 100, 100, 100, 100))));
    assert_true(is_clear(old_and_new(TIMES(200, 200, 200, 200, 200, 200, 200, 200))));
    assert_false(is_clear(old_and_new(TIMES(100, 100, 100, 100, 100, 100, 100, 120))));
}

TEST(rounds_go_on_while_a_stall_makes_the_total_look_bad)
{
    struct results pair = {0};
    script_repeated(&pair, "pool", 8, TIMES(100));
    script_trial(script_repeated(&pair, "pool", 7, TIMES(100)), TIMES(100, 100, 1000));
    results_summarise(&pair);
    assert_int_equal(judge(&PAIRED, &pair.records[0], &pair.records[1]).verdict, VERDICT_SAME);
    assert_false(is_clear(pair));
}

/* Returns the exit status of comparing `news` with as many cases that take 100 ns, and frees it.
 * The table is discarded. */
static int exit_status_of(struct results news)
{
    struct results olds = {0};
    for (int i = 0; i < news.count; i++)
        script_repeated(&olds, news.records[i].asked.strategy, 6, TIMES(100));
    results_summarise(&olds);
    results_summarise(&news);
    FILE *discarded = tmpfile();
    assert_non_null(discarded);
    fflush(stdout);
    int real_stdout = dup(STDOUT_FILENO);
    dup2(fileno(discarded), STDOUT_FILENO);
    const struct comparison sides = {olds, news, results_match(&news, &olds)};
    int status = comparison_print(&sides, PAIRED, TABLE_TEXT);
    free(sides.old_of);
    fflush(stdout);
    dup2(real_stdout, STDOUT_FILENO);
    close(real_stdout);
    fclose(discarded);
    results_free(&olds);
    results_free(&news);
    return status;
}

TEST(the_risk_is_shared_among_all_the_cases)
{
    /* Six slower rounds happen by chance once in 32: enough for one case, but not for two. */
    for (int cases = 1; cases <= 2; cases++) {
        struct results news = {0};
        for (int i = 0; i < cases; i++)
            script_rounds(&news, i ? "omp" : "pool", TIMES(111, 111, 111, 111, 111, 1000));
        assert_int_equal(exit_status_of(news), cases == 1 ? EXIT_BAD_ANSWER : EXIT_GOOD);
    }
}

TEST(stalls_in_every_round_fail_the_gate)
{
    struct results news = {0};
    script_repeated(&news, "pool", 6, TIMES(100, 100, 1000));
    assert_int_equal(exit_status_of(news), EXIT_BAD_ANSWER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_verdict_needs_the_whole_interval_on_one_side_of_the_threshold),
        cmocka_unit_test(repeated_looks_widen_both_intervals),
        cmocka_unit_test(drift_widens_the_intervals_of_two_files),
        cmocka_unit_test(the_errors_of_two_files_and_the_drift_add_as_squares),
        cmocka_unit_test(rounds_go_on_until_the_verdict_would_hold_at_every_look),
        cmocka_unit_test(rounds_go_on_while_a_stall_makes_the_total_look_bad),
        cmocka_unit_test(the_risk_is_shared_among_all_the_cases),
        cmocka_unit_test(stalls_in_every_round_fail_the_gate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
