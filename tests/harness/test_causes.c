/* The rules that name a cause, on scripted figures. */
#include <string.h>

#include "harness/analyse/causes.h"
#include "tests/harness/scripted.h"
#include "workloads/axes.h"

/* A case on two CPUs, with these shares of contention, imbalance and dispatch. */
struct scripted {
    struct record record, baseline;
    struct evidence evidence;
};

static void script(struct scripted *loop, double contention, double imbalance, double dispatch)
{
    double work = 1 - contention - imbalance - dispatch;
    *loop = (struct scripted){
        .record = {.asked = case_new(&loop_workload, "./mine.so"),
                   .summary = {.median.value = 1e5, .speedup = {2 * work, NAN, NAN}}},
        .evidence = {.record = &loop->record, .baseline = &loop->baseline, .cpus = 2, .cores = 2}};
    const double shares[] = {work, contention, imbalance, dispatch};
    memcpy(&loop->record.summary.of_trials[METRIC_SHARES], shares, sizeof shares);
    loop->evidence.of[TEST_ALONE] =
        (struct reading){READING_TAKEN, .items = 1600, .cpu_share = 1, .metrics = {1e5}};
    loop->evidence.of[TEST_OTHER_SIZE] =
        (struct reading){READING_TAKEN, .items = 100, .metrics = {6e3}};
}

/* Scripts the four experiments on contention, by the workers' time over one worker's. NAN skips
 * one. */
static void contend(struct scripted *loop, double as_is, double apart, double states,
                    double processes)
{
    const double inflations[] = {as_is, apart, states, processes};
    script(loop, 1 - 1 / as_is, 0, 0);
    for (int i = 0; i < 4; i++) {
        struct reading *reading = &loop->evidence.of[TEST_AS_IS + i];
        reading->state = isnan(inflations[i]) ? READING_SKIPPED : READING_TAKEN;
        reading->speedup = (struct estimate){2 / inflations[i], 1.9 / inflations[i], NAN};
        for (int round = 0; round < TEST_TRIALS; round++)
            reading->inflation[round] = inflations[i];
    }
}

/* Requires these causes, joined by semicolons, and these words somewhere in what is said. */
static void assert_diagnosis(const struct scripted *loop, const char *causes, const char *words)
{
    struct diagnosis diagnosis = diagnosis_of(&loop->evidence);
    g_autofree char *names = g_strdup(""), *said = g_strjoinv(" ", diagnosis.texts);
    for (int i = 0; i < diagnosis.count; i++)
        text_add_item(&names, ";", "%s", cause_names[diagnosis.causes[i]]);
    assert_string_equal(names, causes);
    if (!strstr(said, words))
        fail_msg("'%s' lacks '%s'", said, words);
    diagnosis_free(&diagnosis);
}

TEST(the_step_at_which_the_time_drops_names_the_cause)
{
    struct scripted loop;
    contend(&loop, 2.5, 1.05, 0.98, 0.95);
    assert_diagnosis(&loop, "false_sharing", "1.9x faster than sequential code, not 1.2x slower");
    contend(&loop, 4.8, 4.7, 0.99, 1.02);
    assert_diagnosis(&loop, "shared_data", "With a state for each worker");
    contend(&loop, 6.2, 6.3, 6.4, 1.03);
    assert_diagnosis(&loop, "process_wide", "rand_r");
    contend(&loop, 1.5, 1.6, 1.4, 1.5);
    assert_diagnosis(&loop, "hardware", "1.5 times as long");
    contend(&loop, 1.9, 1.9, 1.8, 1.01);
    loop.evidence.of[TEST_ALONE].metrics[PROBE_FAULTS] = 1280;
    loop.evidence.of[TEST_ALONE].metrics[PROBE_IN_RUN_NS] = 4e6;
    assert_diagnosis(&loop, "page_faults", "1,280 page faults");
}

TEST(several_causes_come_weightiest_first)
{
    struct scripted loop;
    contend(&loop, 5, 4, 1, 1);
    assert_diagnosis(&loop, "shared_data;false_sharing", "");
    script(&loop, 0, 0.2, 0.4);
    assert_diagnosis(&loop, "dispatch;imbalance", "40%");
}

TEST(two_causes_that_no_experiment_separates_are_both_named)
{
    struct scripted loop;
    contend(&loop, 3, NAN, 1, 1);
    assert_diagnosis(&loop, "shared_data;false_sharing", "could not tell");
    contend(&loop, 3, 3, 3, NAN);
    assert_diagnosis(&loop, "hardware;process_wide", "could not tell");
    contend(&loop, 3, NAN, NAN, NAN);
    assert_diagnosis(&loop, "", "No experiment accounts");
}

TEST(a_drop_within_the_noise_names_nothing_by_itself)
{
    struct scripted loop;
    contend(&loop, 3, 3, 3, 3);
    const double noisy[TEST_TRIALS] = {3.4, 3.3, 2.2, 2.1, 2.0, 2.3};
    memcpy(loop.evidence.of[TEST_SLOTS_APART].inflation, noisy, sizeof noisy);
    assert_diagnosis(&loop, "hardware", "");
}

TEST(an_experiment_that_gains_little_names_no_cause)
{
    struct scripted loop;
    contend(&loop, 6.2, 5.4, 1, 1); /* With the slots apart it is 2.7x slower, not 3.1x. */
    loop.record.summary.of_trials[(int)METRIC_SHARES + (int)SHARE_CONTENTION] = 0.9;
    assert_diagnosis(&loop, "shared_data", "");
    loop.evidence.of[TEST_STATE_EACH].speedup.low = 0.3; /* Its gain is within the noise. */
    assert_diagnosis(&loop, "", "No experiment accounts");
}

TEST(time_in_finish_is_serial_and_not_imbalance)
{
    struct scripted loop;
    script(&loop, 0.2, 0.25, 0);
    loop.evidence.of[TEST_AS_IS] =
        (struct reading){READING_TAKEN, .workers = 2, .inflation = {1, 1, 1, 1, 1, 1}};
    loop.evidence.of[TEST_AS_IS].metrics[PROBE_IN_FINISH_NS] = 5e4;
    assert_diagnosis(&loop, "serial", "50%");
    contend(&loop, 1.17, 1.17, 1.17, 1.17);
    loop.record.summary.speedup.value = 0.3;
    loop.record.summary.of_trials[(int)METRIC_SHARES + (int)SHARE_CONTENTION] = 0.45;
    loop.evidence.of[TEST_AS_IS].workers = 2;
    loop.evidence.of[TEST_AS_IS].metrics[PROBE_IN_FINISH_NS] = 6e4;
    assert_diagnosis(&loop, "serial", "60%");
}

TEST(what_the_harness_adds_to_each_chunk_is_not_dispatch)
{
    struct scripted loop;
    script(&loop, 0, 0, 0.4);
    for (int share = 0; share < SHARE_COUNT; share++)
        loop.record.summary.of_trials[METRIC_SHARES + share] = NAN;
    case_set(&loop.record.asked, &items_axis, 16000);
    case_set(&loop.record.asked, &chunk_axis, 1);
    assert_diagnosis(&loop, "", "Raise --chunk");
    case_set(&loop.record.asked, &chunk_axis, 100);
    assert_diagnosis(&loop, "dispatch", "");
}

TEST(two_siblings_of_one_core_need_not_double_the_speed)
{
    struct scripted loop;
    script(&loop, 0.4, 0, 0);
    loop.evidence.cores = 1;
    assert_diagnosis(&loop, "", "little to gain");
}

TEST(slots_are_spread_out_only_if_they_then_fit_in_memory)
{
    struct scripted loop;
    script(&loop, 0.4, 0, 0);
    loop.record.workers = 2;
    loop.baseline.summary.of_trials[METRIC_MEMORY] = 100e3;
    loop.record.summary.of_trials[METRIC_MEMORY] = 101e3;
    assert_true(test_fits_in_memory(&loop.evidence, TEST_SLOTS_APART, 1e6));
    loop.record.summary.of_trials[METRIC_MEMORY] = 150e3;
    assert_false(test_fits_in_memory(&loop.evidence, TEST_SLOTS_APART, 1e6));
    assert_true(test_fits_in_memory(&loop.evidence, TEST_STATE_EACH, 1e6));
}

TEST(a_healthy_loop_gets_no_cause_and_an_unexplained_loss_is_called_that)
{
    struct scripted loop;
    script(&loop, 0.02, 0.12, 0);
    assert_diagnosis(&loop, "", "little to gain");
    assert_int_equal(evidence_calls_for(&loop.evidence), 1 << TEST_ALONE | 1 << TEST_OWN_THREADS);
    script(&loop, 0.08, 0.08, 0.08);
    assert_diagnosis(&loop, "", "loses 24%");
    script(&loop, 0, 0.2, 0.2);
    loop.record.summary.speedup.high = 1.9;
    assert_diagnosis(&loop, "", "too unsteady");
    contend(&loop, 1, 1, 1, 1);
    loop.record.summary.speedup.value = 1;
    loop.record.summary.of_trials[(int)METRIC_SHARES + (int)SHARE_CONTENTION] = 0.5;
    assert_diagnosis(&loop, "", "No experiment accounts");
}

TEST(a_gain_beyond_a_cpu_quota_gets_no_verdict_and_no_experiment_on_its_losses)
{
    struct scripted loop;
    contend(&loop, 1.5, 1, 1, 1);
    assert_true(evidence_calls_for(&loop.evidence) & 1 << TEST_SLOTS_APART);
    loop.record.summary.caveats = CAVEAT_OVER_QUOTA;
    assert_false(evidence_calls_for(&loop.evidence) & 1 << TEST_SLOTS_APART);
    assert_diagnosis(&loop, "", "quota prevents a verdict");
}

TEST(small_chunks_are_advised_only_if_they_helped)
{
    struct scripted loop;
    script(&loop, 0, 0.45, 0);
    loop.evidence.of[TEST_AS_IS] = (struct reading){READING_TAKEN, .speedup = {1.1, 1, 1.2}};
    loop.evidence.of[TEST_SMALL_CHUNKS] = (struct reading){READING_TAKEN, .speedup = {1.9, 1.8, 2}};
    assert_diagnosis(&loop, "imbalance", "--schedule=dynamic");
    loop.evidence.of[TEST_SMALL_CHUNKS].speedup = (struct estimate){1.1, 1, 1.2};
    assert_diagnosis(&loop, "imbalance", "Cut the longest task");
}

TEST(blocking_needs_sleeps_and_gives_the_fewest_threads_that_do_as_well)
{
    struct scripted loop;
    script(&loop, 0, 0, 0);
    loop.evidence.of[TEST_ALONE].cpu_share = 0.06;
    assert_diagnosis(&loop, "", "little to gain"); /* It only lost its CPU to another program. */
    loop.evidence.of[TEST_ALONE].metrics[PROBE_SLEEPS] = 54;
    const double speedups[] = {7, 11, 11.5};
    for (int i = 0; i < 3; i++)
        loop.evidence.of[TEST_4X_THREADS + i] =
            (struct reading){READING_TAKEN, .workers = 8 << 2 * i, .speedup.value = speedups[i]};
    assert_diagnosis(&loop, "blocking", "With 32 threads it is 11x faster");
    loop.record.summary.speedup.value = 11; /* The case itself had many threads. */
    assert_diagnosis(&loop, "blocking", "With 32 threads it is 11x faster");
    for (int i = 0; i < 3; i++)
        loop.evidence.of[TEST_4X_THREADS + i].speedup.value = 2;
    assert_diagnosis(&loop, "blocking", "More threads did not help");
    loop.evidence.of[TEST_4X_THREADS].workers = 2;
    assert_diagnosis(&loop, "blocking", "too few items");
}

TEST(no_work_and_inner_threads_take_the_place_of_other_causes)
{
    struct scripted loop;
    script(&loop, 0, 0, 0.9);
    loop.evidence.of[TEST_ALONE].metrics[PROBE_IN_RUN_NS] = 30;
    loop.evidence.of[TEST_OTHER_SIZE].metrics[PROBE_IN_RUN_NS] = 28;
    assert_diagnosis(&loop, "no_work", "probably removed");
    loop.evidence.of[TEST_ALONE].metrics[PROBE_IN_RUN_NS] = 300;
    assert_diagnosis(&loop, "dispatch", "");
    loop.evidence.of[TEST_OWN_THREADS] = (struct reading){READING_TAKEN, .metrics = {3}};
    assert_diagnosis(&loop, "inner_threads", "makes 3 threads");
}

TEST(a_wrong_answer_is_order_if_one_thread_gives_it_too_and_otherwise_a_race)
{
    struct scripted loop;
    script(&loop, 0, 0, 0);
    loop.record.status = CASE_WRONG;
    assert_diagnosis(&loop, "", "no known cause");
    loop.evidence.of[TEST_ONE_THREAD].state = READING_TAKEN;
    assert_diagnosis(&loop, "race", "");
    loop.evidence.of[TEST_ONE_THREAD].state = READING_WRONG;
    assert_diagnosis(&loop, "order", "");
    loop.baseline.status = CASE_WRONG;
    assert_diagnosis(&loop, "", "threads are not the cause");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_step_at_which_the_time_drops_names_the_cause),
        cmocka_unit_test(several_causes_come_weightiest_first),
        cmocka_unit_test(two_causes_that_no_experiment_separates_are_both_named),
        cmocka_unit_test(a_drop_within_the_noise_names_nothing_by_itself),
        cmocka_unit_test(an_experiment_that_gains_little_names_no_cause),
        cmocka_unit_test(time_in_finish_is_serial_and_not_imbalance),
        cmocka_unit_test(what_the_harness_adds_to_each_chunk_is_not_dispatch),
        cmocka_unit_test(two_siblings_of_one_core_need_not_double_the_speed),
        cmocka_unit_test(slots_are_spread_out_only_if_they_then_fit_in_memory),
        cmocka_unit_test(a_healthy_loop_gets_no_cause_and_an_unexplained_loss_is_called_that),
        cmocka_unit_test(a_gain_beyond_a_cpu_quota_gets_no_verdict_and_no_experiment_on_its_losses),
        cmocka_unit_test(small_chunks_are_advised_only_if_they_helped),
        cmocka_unit_test(blocking_needs_sleeps_and_gives_the_fewest_threads_that_do_as_well),
        cmocka_unit_test(no_work_and_inner_threads_take_the_place_of_other_causes),
        cmocka_unit_test(a_wrong_answer_is_order_if_one_thread_gives_it_too_and_otherwise_a_race),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
