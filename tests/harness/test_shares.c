/* Tests how a run's time is split into shares, on made-up spans, and how --skew spreads work over
 * tasks. */
#include "harness/results/shares.h"
#include "tests/unit.h"
#include "workloads/empty.h"

#include <math.h>

enum { US = 1000 };

static struct span task(int cpu, int64_t start_us, int64_t end_us)
{
    return (struct span){
        .start_ns = start_us * US, .end_ns = end_us * US, .kind = SPAN_WORK, .cpu = cpu};
}

static struct span job(int64_t start_us, int64_t end_us)
{
    return (struct span){.start_ns = start_us * US, .end_ns = end_us * US, .kind = SPAN_RUN};
}

#define assert_shares(spans, run_us, baseline_us, cpus, ...)                                       \
    assert_percents(spans, sizeof(spans) / sizeof *(spans), run_us, baseline_us, cpus,             \
                    (const long[]){__VA_ARGS__})

static void assert_percents(struct span *spans, size_t count, double run_us, double baseline_us,
                            int cpus, const long *expected)
{
    double shares[SHARE_COUNT], sum = 0;
    shares_of(task_time_of(spans, count, run_us * (double)US), run_us * (double)US,
              baseline_us * (double)US, cpus, shares);
    for (int i = 0; i < SHARE_COUNT; i++) {
        assert_int_equal(lround(100 * shares[i]), expected[i]);
        sum += shares[i];
    }
    assert_true(fabs(sum - 1) < 1e-12);
}

TEST(each_loss_gets_its_own_share)
{
    /* Two CPUs have 200 us between them. The work is 80, and the tasks take 40 more than that. CPU
     * 1 waits 40 for CPU 0, and each CPU spends 20 outside any task. */
    struct span spans[] = {task(1, 20, 60),
                           task(0, 10, 50),
                           job(0, 100),
                           task(0, 50, 90),
                           {.end_ns = 10000, .kind = SPAN_CREATE}};
    assert_shares(spans, 100, 80, 2, 40, 20, 20, 20);
}

TEST(a_ramp_on_two_cpus_leaves_a_third_idle)
{
    struct span spans[] = {job(0, 300), task(0, 0, 100), task(1, 0, 300)};
    assert_shares(spans, 300, 400, 2, 67, 0, 33, 0);
}

TEST(workers_that_share_a_cpu_count_its_time_once)
{
    struct span spans[] = {job(0, 100),      task(0, 0, 90), task(0, 10, 50),
                           task(0, 20, 100), task(1, 0, 60), task(1, 30, 100)};
    assert_shares(spans, 100, 200, 2, 100, 0, 0, 0);
}

TEST(time_between_jobs_is_one_cpus_work_and_each_job_has_its_own_busiest)
{
    struct span spans[] = {job(0, 30),   task(0, 0, 30),  task(1, 0, 10),
                           job(70, 100), task(0, 70, 80), task(1, 70, 100)};
    assert_shares(spans, 100, 120, 2, 60, 0, 40, 0);
}

TEST(no_share_is_negative_when_tasks_are_quicker_together_or_tracing_slows_them)
{
    struct span lucky[] = {job(0, 100), task(0, 0, 90), task(1, 0, 90)};
    assert_shares(lucky, 100, 5000, 2, 90, 0, 0, 10);
    struct span slowed[] = {job(0, 200), task(0, 0, 200), task(1, 0, 100)};
    assert_shares(slowed, 100, 150, 2, 75, 0, 25, 0);
}

TEST(a_run_that_tracing_would_change_is_not_split)
{
    double shares[SHARE_COUNT];
    shares_of((struct task_time){.sum = 900, .most = 500, .tasks = 27}, 600, 300, 2, shares);
    assert_true(isnan(shares[SHARE_WORK]) && isnan(shares[SHARE_DISPATCH]));
    shares_of((struct task_time){.sum = 2e6, .most = 1e6, .tasks = 1e5}, 1e6, 2e6, 2, shares);
    assert_true(isnan(shares[SHARE_WORK]));
}

TEST(every_skew_has_the_same_total)
{
    enum { MEAN = 1001 };
    int64_t steps[100];
    for (int tasks = 1; tasks <= 100; tasks++) {
        for (enum skew skew = SKEW_EVEN; skew <= SKEW_CLUSTER; skew++) {
            int64_t total = 0;
            skew_spread(skew, MEAN, 7, tasks, steps);
            for (int i = 0; i < tasks; i++) {
                assert_true(steps[i] >= 0 && (skew != SKEW_EVEN || steps[i] == MEAN));
                total += steps[i];
            }
            assert_int_equal(total, MEAN * tasks);
        }
    }
}

TEST(a_ramp_rises_from_nothing_and_a_tail_has_three_seeded_tasks_of_27)
{
    int64_t steps[27], other[27];
    skew_spread(SKEW_RAMP, 1300, 1, 27, steps);
    for (int i = 0; i < 27; i++)
        assert_int_equal(steps[i], 100 * i);
    skew_spread(SKEW_TAIL, 1000, 1, 27, steps);
    int heavy = 0;
    for (int i = 0; i < 27; i++)
        heavy += steps[i] == 7200;
    assert_int_equal(heavy, 3);
    skew_spread(SKEW_TAIL, 1000, 2, 27, other);
    assert_memory_not_equal(steps, other, sizeof steps);
}

TEST(a_cluster_is_three_neighbours_of_27_at_a_seeded_place)
{
    int64_t steps[27];
    unsigned places = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        skew_spread(SKEW_CLUSTER, 1000, seed, 27, steps);
        int first = 0;
        while (first < 24 && steps[first] < 1000)
            first++;
        assert_int_equal(steps[first] + steps[first + 1] + steps[first + 2], 21600);
        places |= 1U << first;
    }
    assert_true(__builtin_popcount(places) > 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_loss_gets_its_own_share),
        cmocka_unit_test(a_ramp_on_two_cpus_leaves_a_third_idle),
        cmocka_unit_test(workers_that_share_a_cpu_count_its_time_once),
        cmocka_unit_test(time_between_jobs_is_one_cpus_work_and_each_job_has_its_own_busiest),
        cmocka_unit_test(
            no_share_is_negative_when_tasks_are_quicker_together_or_tracing_slows_them),
        cmocka_unit_test(a_run_that_tracing_would_change_is_not_split),
        cmocka_unit_test(every_skew_has_the_same_total),
        cmocka_unit_test(a_ramp_rises_from_nothing_and_a_tail_has_three_seeded_tasks_of_27),
        cmocka_unit_test(a_cluster_is_three_neighbours_of_27_at_a_seeded_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
