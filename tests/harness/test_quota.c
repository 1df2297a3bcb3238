/* Tests the reading of limits, on the made-up machines in tests/cgroups, and what a CPU quota does
 * to a speed-up. */
#include "harness/experiment/headroom.h"
#include "harness/results/summary.h"
#include "strategies/cpus.h"
#include "tests/unit.h"
#include "workloads/registry.h"

TEST(version_2_takes_the_tightest_of_a_group_and_those_above_it)
{
    struct quota quota = quota_read("tests/cgroups/v2");
    assert_true(quota.cpus == 1.5);
    assert_int_equal(quota.throttled, 7 + 5);
}

TEST(version_1_is_found_where_a_container_mounts_its_own_group)
{
    struct quota quota = quota_read("tests/cgroups/v1");
    assert_true(quota.cpus == 0.5);
    assert_int_equal(quota.throttled, 3);
}

TEST(no_limit_and_no_files_are_no_quota)
{
    assert_true(quota_read("tests/cgroups/unlimited").cpus == 0);
    assert_true(quota_read("tests/cgroups/missing").cpus == 0);
}

TEST(the_headroom_is_the_least_that_any_group_leaves_and_cached_files_take_none)
{
    struct headroom room = headroom_read("tests/cgroups/v2");
    assert_true(room.threads == 100 - 70);
    assert_true(room.memory_kb == 10000 - 1000 - 2000);
    room = headroom_read("tests/cgroups/v1");
    assert_true(room.threads == 0); /* This group is already over its limit. */
    assert_true(room.memory_kb == 4000 - 1000);
    assert_true(isinf(headroom_read("tests/cgroups/unlimited").memory_kb));
}

static void add_case(struct results *results, const char *strategy, int workers, double wall_ms)
{
    struct bench_case asked = case_new(&check_workload, "check");
    snprintf(asked.strategy, sizeof asked.strategy, "%s", strategy);
    struct record *record = results_add(results, &asked);
    record->workers = workers;
    for (int round = 0; round < 20; round++) {
        struct trial trial = trial_new(round, 1);
        struct sample sample = sample_new(wall_ms * 1e6);
        trial.runs = 1;
        assert_true(record_add_trial(record, &trial, &sample));
    }
}

/* Returns the summary of a case on eight CPUs under that quota, where seq takes 1,000 ms. */
static struct summary summary_under(double quota, int workers, double wall_ms)
{
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si sf}", "num_cpus", 8, "cpu_quota", quota)};
    add_case(&results, "seq", 1, 1000);
    add_case(&results, "pool", workers, wall_ms);
    results_summarise(&results);
    struct summary summary = results.records[1].summary;
    results_free(&results);
    return summary;
}

TEST(a_gain_with_more_threads_than_the_quota_gets_no_interval_and_no_sustained_figure)
{
    struct summary summary = summary_under(1.5, 2, 500);
    assert_int_equal(summary.caveats, CAVEAT_OVER_QUOTA);
    assert_true(summary.speedup.value == 2 && isnan(summary.speedup.low));
    assert_true(isnan(summary.sustained.value));
}

TEST(a_loss_or_a_gain_within_the_quota_keeps_its_verdict)
{
    assert_true(summary_under(2, 2, 500).speedup.low == 2);
    assert_true(summary_under(1.5, 11, 2000).speedup.high == 0.5);
    assert_true(summary_under(0, 16, 500).speedup.low == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_tightest_of_a_group_and_those_above_it),
        cmocka_unit_test(version_1_is_found_where_a_container_mounts_its_own_group),
        cmocka_unit_test(no_limit_and_no_files_are_no_quota),
        cmocka_unit_test(
            the_headroom_is_the_least_that_any_group_leaves_and_cached_files_take_none),
        cmocka_unit_test(
            a_gain_with_more_threads_than_the_quota_gets_no_interval_and_no_sustained_figure),
        cmocka_unit_test(a_loss_or_a_gain_within_the_quota_keeps_its_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
