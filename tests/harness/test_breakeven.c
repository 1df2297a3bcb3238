/* Break-even points, on a machine whose costs are known: a run takes a fixed time, and then its
 * work shared among the CPUs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/analyse/breakeven.h"
#include "harness/runtime/work.h"
#include "tests/unit.h"

enum { CPUS = 4, REGIONS = 27 };

/* Its intervals reach `doubt` to either side. */
static void add_case(struct results *results, const char *strategy, int grain, double fixed_ns,
                     double doubt)
{
    struct bench_case asked = {.default_threads = true};
    snprintf(asked.strategy, sizeof asked.strategy, "%s", strategy);
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        asked.axis[axis] = axis_default(&asked, axis);
    asked.axis[AXIS_INVALID] = 0;
    asked.axis[AXIS_CANCEL] = CANCEL_NONE;
    asked.axis[AXIS_THREADS] = CPUS;
    asked.axis[AXIS_GRAIN] = grain;
    double work = (double)REGIONS * grain, time = fixed_ns + work / CPUS, speedup = work / time;
    struct summary *summary = &results_add(results, &asked)->summary;
    summary->median = (struct estimate){time, time / (1 + doubt), time * (1 + doubt)};
    summary->speedup = (struct estimate){speedup, speedup / (1 + doubt), speedup * (1 + doubt)};
}

static struct breakevens *breakevens_for(double fixed_ns, double doubt)
{
    struct results results = {json_pack("{si}", "num_cpus", CPUS)};
    add_case(&results, "mine", 0, fixed_ns, doubt);
    for (int grain = 65536; grain >= 16; grain /= 4)
        add_case(&results, "mine", grain, fixed_ns, doubt);
    struct breakevens *breakevens = breakevens_find(&results);
    results_free(&results);
    return breakevens;
}

TEST(crossings_are_exact_for_a_fixed_cost_and_shared_work)
{
    struct breakevens *breakevens = breakevens_for(40500, 0.1);
    const struct threshold *found = breakevens->of->thresholds;
    /* 27g = 40500 + 27g/4, and for half the efficiency 27g = 2 (40500 + 27g/4). */
    assert_int_equal(lround(found[CROSSING_GRAIN].at.value), 2000);
    assert_int_equal(lround(found[CROSSING_METG].at.value), 6000);
    assert_in_range(lround(found[CROSSING_GRAIN].at.low), 1700, 1999);
    assert_in_range(lround(found[CROSSING_GRAIN].at.high), 2001, 2300);
    assert_true(isnan(found[CROSSING_BATCH].at.value));
    assert_int_equal(lround(breakevens->of->hot.value), 40500);
    free(breakevens);
}

TEST(a_win_that_is_out_of_range_or_in_doubt_has_no_upper_bound)
{
    struct breakevens *never = breakevens_for(1e9, 0.1), *doubtful = breakevens_for(40500, 5);
    assert_true(isinf(never->of->thresholds[CROSSING_GRAIN].at.value));
    assert_int_equal(lround(never->of->thresholds[CROSSING_GRAIN].tried), 65536);
    assert_int_equal(lround(doubtful->of->thresholds[CROSSING_GRAIN].at.value), 2000);
    assert_true(isinf(doubtful->of->thresholds[CROSSING_GRAIN].at.high));
    free(never);
    free(doubtful);
}

TEST(one_lucky_point_is_no_crossing)
{
    struct curve curve = {
        4, {{1, {0.5, 0.5, 0.5}}, {2, {2, 2, 2}}, {4, {0.5, 0.5, 0.5}}, {8, {2, 2, 2}}}};
    assert_in_range(lround(curve_crossing(&curve, 1).value), 5, 7);
}

TEST(a_threshold_is_confirmed_only_by_a_loss_below_and_a_win_above)
{
    assert_true(
        threshold_confirmed(&(struct threshold){.quarter = 0.4, .fourfold = 1.5}, CROSSING_GRAIN));
    assert_false(
        threshold_confirmed(&(struct threshold){.quarter = 1.1, .fourfold = 1.5}, CROSSING_GRAIN));
    assert_false(
        threshold_confirmed(&(struct threshold){.quarter = 0.4, .fourfold = 0.9}, CROSSING_GRAIN));
}

TEST(advice_gives_the_work_of_a_whole_run)
{
    char text[1024] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    assert_non_null(out);
    struct breakevens *breakevens = breakevens_for(40500, 0.1);
    breakevens->of[breakevens->count++] = (struct breakeven){"seq", "seq", .hot = {1000}};
    advice_print(out, breakevens, TABLE_MARKDOWN);
    fclose(out);
    free(breakevens);
    assert_non_null(strstr(text, "Below about 55.0 us of work a run, stay with seq"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crossings_are_exact_for_a_fixed_cost_and_shared_work),
        cmocka_unit_test(a_win_that_is_out_of_range_or_in_doubt_has_no_upper_bound),
        cmocka_unit_test(one_lucky_point_is_no_crossing),
        cmocka_unit_test(a_threshold_is_confirmed_only_by_a_loss_below_and_a_win_above),
        cmocka_unit_test(advice_gives_the_work_of_a_whole_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
