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

static void add_case(struct results *results, const char *strategy, int workers, double wall_ms,
                     double cpu_ms)
{
    struct bench_case asked = case_new(&check_workload, "check");
    snprintf(asked.strategy, sizeof asked.strategy, "%s", strategy);
    struct record *record = results_add(results, &asked);
    record->workers = workers;
    for (int round = 0; round < 20; round++) {
        struct trial trial = trial_new(round, 1);
        struct sample sample = sample_new(wall_ms * 1e6);
        trial.runs = 1;
        trial.metrics[METRIC_CPU] = cpu_ms * 1e6;
        assert_true(record_add_trial(record, &trial, &sample));
    }
}

/* Returns the speed-up that advice would follow, for two workers on eight CPUs under that quota,
 * where seq takes 1,000 ms. */
static struct estimate advised(double quota, double wall_ms, double cpu_ms, bool exceeds)
{
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si sf}", "num_cpus", 8, "cpu_quota", quota)};
    add_case(&results, "seq", 1, 1000, 1000);
    add_case(&results, "pool", 2, wall_ms, cpu_ms);
    results_summarise(&results);
    assert_int_equal(record_exceeds_quota(&results, &results.records[1]), exceeds);
    struct estimate speedup = record_speedup(&results.records[1]);
    results_free(&results);
    return speedup;
}

TEST(a_gain_that_the_quota_cannot_sustain_is_cut_down_and_gets_no_verdict)
{
    struct estimate speedup = advised(1.5, 500, 1000, true);
    assert_float_equal(speedup.value, 1.5, 1e-6);
    assert_true(speedup.low <= 1 && speedup.high <= 1.501);
    assert_float_equal(advised(1.5, 400, 500, true).value, 1.5, 1e-6);
    /* Workers that spin use up the quota too. */
    assert_float_equal(advised(1.5, 625, 1250, true).value, 1.2, 1e-6);
    assert_float_equal(advised(0.5, 500, 1000, true).value, 1, 1e-6);
}

TEST(a_gain_within_the_quota_keeps_its_verdict)
{
    assert_float_equal(advised(2, 500, 1000, false).low, 2, 1e-6);
    assert_float_equal(advised(1.5, 800, 1000, false).low, 1.25, 1e-6);
}

TEST(only_a_seq_that_sleeps_can_be_beaten_by_more_than_the_quota)
{
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si sf}", "num_cpus", 8, "cpu_quota", 1.5)};
    add_case(&results, "seq", 1, 1000, 100);
    add_case(&results, "pool", 4, 250, 100);
    results_summarise(&results);
    assert_float_equal(record_speedup(&results.records[1]).low, 4, 1e-6);
    /* One quick run shows that the others were only kept waiting. */
    results.records[0].samples[0].wall_ns = 100e6;
    results_summarise(&results);
    assert_float_equal(record_speedup(&results.records[1]).value, 1.5, 1e-6);
    results_free(&results);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_tightest_of_a_group_and_those_above_it),
        cmocka_unit_test(version_1_is_found_where_a_container_mounts_its_own_group),
        cmocka_unit_test(no_limit_and_no_files_are_no_quota),
        cmocka_unit_test(
            the_headroom_is_the_least_that_any_group_leaves_and_cached_files_take_none),
        cmocka_unit_test(a_gain_that_the_quota_cannot_sustain_is_cut_down_and_gets_no_verdict),
        cmocka_unit_test(a_gain_within_the_quota_keeps_its_verdict),
        cmocka_unit_test(only_a_seq_that_sleeps_can_be_beaten_by_more_than_the_quota),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
