/* Tests break-even points on an imaginary machine whose costs are known: a run takes a fixed time,
 * plus its work divided among the CPUs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/analyse/breakeven.h"
#include "tests/harness/scripted.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/sudoku/check.h"
#include "workloads/sudoku/grid_cases.h"

enum { CPUS = 4, REGIONS = 27 };
enum { COST, GRAIN, METG }; /* the findings, in the order of the sweeps */

/* Adds a summarised case. Its intervals reach a factor of 1 + `doubt` to either side. */
static void add_case_under(const char *strategy, struct results *results, int grain,
                           double fixed_ns, double doubt)
{
    struct bench_case asked = case_new(&check_workload, "check");
    snprintf(asked.strategy, sizeof asked.strategy, "%s", strategy);
    case_set(&asked, &invalid_axis, 0);
    case_set(&asked, &cancel_axis, CANCEL_NONE);
    case_set(&asked, &grain_axis, grain);
    double work = (double)REGIONS * grain, time = fixed_ns + work / (double)CPUS,
           speedup = work / time;
    struct record *record = results_add(results, &asked);
    record->workers = CPUS;
    record->summary.median = (struct estimate){time, time / (1 + doubt), time * (1 + doubt)};
    record->summary.speedup =
        (struct estimate){speedup, speedup / (1 + doubt), speedup * (1 + doubt)};
}

static void add_case(struct results *results, int grain, double fixed_ns, double doubt)
{
    add_case_under("mine", results, grain, fixed_ns, doubt);
}

static struct findings findings_for(double fixed_ns, double doubt)
{
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si}", "num_cpus", CPUS)};
    add_case(&results, 0, fixed_ns, doubt);
    for (int grain = 65536; grain >= 16; grain /= 4)
        add_case(&results, grain, fixed_ns, doubt);
    struct findings findings = findings_of(&results);
    results_free(&results);
    assert_int_equal(findings.count, 3);
    return findings;
}

TEST(crossings_are_exact_for_a_fixed_cost_and_shared_work)
{
    struct finding *found = findings_for(40500, 0.1).of;
    /* A grain g breaks even where 27g = 40500 + 27g/4. It reaches half the efficiency where
     * 27g = 2 (40500 + 27g/4). */
    assert_int_equal(lround(found[GRAIN].at.value), 2000);
    assert_int_equal(lround(found[METG].at.value), 6000);
    /* A run then takes 40500 + 27 x 6000 / 4. METG is that time x 4 CPUs / 27 tasks. */
    assert_int_equal(lround(found[METG].shown.value), 12000);
    assert_in_range(lround(found[GRAIN].at.low), 1700, 1999);
    assert_in_range(lround(found[GRAIN].at.high), 2001, 2300);
    assert_int_equal(lround(found[COST].hot.value), 40500);
    free(found);
}

TEST(a_win_that_is_out_of_range_or_in_doubt_has_no_upper_bound)
{
    struct finding *distant = findings_for(1e9, 0.1).of, *doubtful = findings_for(40500, 5).of;
    assert_true(isinf(distant[GRAIN].at.value));
    assert_int_equal(lround(distant[GRAIN].last_tried), 65536);
    assert_int_equal(lround(doubtful[GRAIN].at.value), 2000);
    assert_true(isinf(doubtful[GRAIN].at.high));
    free(distant);
    free(doubtful);
}

TEST(one_lucky_point_is_no_crossing)
{
    struct curve curve = {.count = 4,
                          .points = {{.x = 1, .y = {0.5, 0.5, 0.5}},
                                     {.x = 2, .y = {2, 2, 2}},
                                     {.x = 4, .y = {0.5, 0.5, 0.5}},
                                     {.x = 8, .y = {2, 2, 2}}}};
    assert_in_range(lround(curve_crossing(&curve, 1).value), 5, 7);
}

static bool confirms(struct estimate quarter, struct estimate fourfold)
{
    return finding_confirmed(&(struct finding){
        .crossing = &(struct crossing){.level = 1}, .quarter = quarter, .fourfold = fourfold});
}

TEST(a_threshold_is_confirmed_only_by_a_loss_below_and_a_win_above)
{
    const struct estimate loss = {0.4, 0.3, 0.5}, win = {1.5, 1.4, 1.6};
    assert_true(confirms(loss, win));
    assert_false(confirms(win, win));
    assert_false(confirms(loss, loss));
    assert_false(confirms(loss, (struct estimate){1.5, 0.9, 2}));
    assert_false(confirms((struct estimate){0.4, 0.1, 1.1}, win));
}

static void assert_advice(double fixed_ns, double doubt, const char *expected)
{
    char text[1024] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    assert_non_null(out);
    struct findings findings = findings_for(fixed_ns, doubt);
    advice_print(out, &findings, TABLE_MARKDOWN);
    fclose(out);
    free(findings.of);
    if (!strstr(text, expected))
        fail_msg("%s", text);
}

TEST(advice_gives_the_work_of_a_whole_run)
{
    assert_advice(40500, 0.1, "mine pays from about 2.00 us. Below about 54.0 us of work a run");
    assert_advice(40500, 5, "2.00 us (unclear). Nothing clearly beat seq");
    assert_advice(1e9, 0.1, "mine does not pay by 65.5 us");
}

TEST(a_point_that_never_clearly_pays_is_not_confirmed)
{
    assert_false(finding_confirmed(&(struct finding){.crossing = &(struct crossing){.level = 1},
                                                     .at = {100, 50, INFINITY},
                                                     .quarter = {0.4, 0.3, 0.5},
                                                     .fourfold = {1.5, 1.4, 1.6}}));
}

TEST(a_metg_that_was_not_reached_is_bounded_by_the_longest_run_tried)
{
    struct finding *found = findings_for(1e7, 0.1).of;
    assert_true(isinf(found[METG].shown.value));
    assert_close(found[METG].shown_tried, (1e7 + 27 * 65536.0 / 4) * 4 / 27);
    free(found);
}

TEST(a_curve_that_starts_above_the_level_pays_from_its_first_point)
{
    struct curve curve = {.count = 2,
                          .points = {{.x = 16, .y = {2, 2, 2}}, {.x = 64, .y = {3, 3, 3}}}};
    assert_estimate(curve_crossing(&curve, 1), 16, 0, 16);
}

TEST(each_measure_is_read_from_the_summary)
{
    struct record record = {
        .workers = 8,
        .summary = {.median = {200, 100, 400}, .speedup = {3, 2, 4}, .sustained = {0.5, 0.25, 1}}};
    assert_estimate(point_of(&record, 10, MEASURE_THROUGHPUT, 4).y, 5e7, 2.5e7, 1e8);
    assert_estimate(point_of(&record, 10, MEASURE_EFFICIENCY, 4).y, 0.75, 0.5, 1);
    assert_estimate(point_of(&record, 10, MEASURE_EFFICIENCY, 16).y, 0.375, 0.25, 0.5);
    record.summary.caveats = CAVEAT_STALLS;
    assert_estimate(point_of(&record, 10, MEASURE_SPEEDUP, 4).y, 0.5, 0.25, 1);
}

TEST(of_two_files_with_the_same_curve_the_one_with_more_points_is_used)
{
    struct results results = {.schema = &bench_schema};
    add_case(&results, 16, 40500, 0.1);
    add_case(&results, 64, 40500, 0.1);
    add_case(&results, 256, 40500, 0.1);
    results.records[1].source = results.records[2].source = 1;
    struct findings findings = findings_of(&results);
    assert_close(findings.of->first_tried, 64);
    assert_close(findings.of->last_tried, 256);
    free(findings.of);
    results_free(&results);
}

TEST(the_cold_cost_is_that_after_the_longest_gap)
{
    struct results results = {.schema = &bench_schema};
    for (int i = 0; i < 3; i++) {
        add_case(&results, 0, 1000 * (i + 1), 0.1);
        case_set(&results.records[i].asked, &gap_axis, 5000 * i);
    }
    struct findings findings = findings_of(&results);
    assert_close(findings.of[COST].hot.value, 1000);
    assert_close(findings.of[COST].cold.value, 3000);
    assert_close(findings.of[COST].gap_ns, 1e7);
    free(findings.of);
    results_free(&results);
}

TEST(the_best_thread_count_is_the_one_with_the_highest_speed_up)
{
    const struct sweep *sweep = NULL;
    do
        sweep = sweep_next(&bench_schema, sweep);
    while (!sweep->for_breakeven || sweep->along.axis != &threads_axis);
    struct bench_case asked = case_new(sweep->workload, sweep->workload->name);
    for (int i = 0; i < MOST_FIXED; i++)
        case_set(&asked, sweep->fixed[i].axis, sweep->fixed[i].value);
    const double speedups[] = {1, 1.9, 1.5};
    struct results results = {.schema = &bench_schema};
    for (int threads = 1; threads <= 3; threads++) {
        case_set(&asked, &threads_axis, threads);
        struct record *record = results_add(&results, &asked);
        record->workers = threads;
        record->summary.median.value = 100;
        record->summary.speedup.value = speedups[threads - 1];
    }
    struct findings findings = findings_of(&results);
    assert_int_equal(findings.count, 1);
    assert_close(findings.of->best_threads, 2);
    assert_close(findings.of->best_speedup.value, 1.9);
    free(findings.of);
    results_free(&results);
}

TEST(metg_divides_by_the_tasks_that_the_strategy_really_has)
{
    const char *const strategies[] = {"spec", "unit", "pool", "./eleven.so"};
    const int tasks[] = {11, 27, 27, 11};
    for (int i = 0; i < 4; i++) {
        struct results results = {.schema = &bench_schema,
                                  .context = json_pack("{si}", "num_cpus", CPUS)};
        add_case_under(strategies[i], &results, 0, 40500, 0.1);
        for (int grain = 16; grain <= 65536; grain *= 4)
            add_case_under(strategies[i], &results, grain, 40500, 0.1);
        for (int j = 0; j < results.count && strchr(strategies[i], '/'); j++)
            results.records[j].cut = CUT_COURSE;
        struct findings findings = findings_of(&results);
        /* At half the efficiency a run takes 81,000 ns. */
        assert_close(findings.of[METG].shown.value, 81000.0 * 4 / tasks[i]);
        free(findings.of);
        results_free(&results);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crossings_are_exact_for_a_fixed_cost_and_shared_work),
        cmocka_unit_test(a_win_that_is_out_of_range_or_in_doubt_has_no_upper_bound),
        cmocka_unit_test(one_lucky_point_is_no_crossing),
        cmocka_unit_test(a_threshold_is_confirmed_only_by_a_loss_below_and_a_win_above),
        cmocka_unit_test(advice_gives_the_work_of_a_whole_run),
        cmocka_unit_test(a_point_that_never_clearly_pays_is_not_confirmed),
        cmocka_unit_test(a_metg_that_was_not_reached_is_bounded_by_the_longest_run_tried),
        cmocka_unit_test(a_curve_that_starts_above_the_level_pays_from_its_first_point),
        cmocka_unit_test(each_measure_is_read_from_the_summary),
        cmocka_unit_test(of_two_files_with_the_same_curve_the_one_with_more_points_is_used),
        cmocka_unit_test(the_cold_cost_is_that_after_the_longest_gap),
        cmocka_unit_test(the_best_thread_count_is_the_one_with_the_highest_speed_up),
        cmocka_unit_test(metg_divides_by_the_tasks_that_the_strategy_really_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
