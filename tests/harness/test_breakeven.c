/* Tests break-even points on an imaginary machine whose costs are known: a run takes a fixed time,
 * plus its work divided among the CPUs. */
#include <glib.h>
#include <math.h>
#include <string.h>

#include "harness/analyse/answers.h"
#include "harness/analyse/conclusions.h"
#include "harness/analyse/wording.h"
#include "harness/plot/catalogue.h"
#include "tests/harness/scripted.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/sudoku/check.h"
#include "workloads/sudoku/grid_cases.h"
#include "workloads/tally.h"
#include "workloads/user_loop.h"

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

static int count_of(const struct finding *findings)
{
    int count = 0;
    while (findings[count].sweep)
        count++;
    return count;
}

static struct finding *findings_for(double fixed_ns, double doubt)
{
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si}", "num_cpus", CPUS)};
    add_case(&results, 0, fixed_ns, doubt);
    for (int grain = 65536; grain >= 16; grain /= 4)
        add_case(&results, grain, fixed_ns, doubt);
    struct finding *findings = findings_of(&results);
    results_free(&results);
    assert_int_equal(count_of(findings), 3);
    return findings;
}

TEST(crossings_are_exact_for_a_fixed_cost_and_shared_work)
{
    g_autofree struct finding *found = findings_for(40500, 0.1);
    /* A grain g breaks even where 27g = 40500 + 27g/4. It reaches half the efficiency where
     * 27g = 2 (40500 + 27g/4). */
    assert_int_equal(lround(found[GRAIN].at.value), 2000);
    assert_int_equal(lround(found[METG].at.value), 6000);
    /* A run then takes 40500 + 27 x 6000 / 4. METG is that time x 4 CPUs / 27 tasks. */
    assert_int_equal(lround(found[METG].shown.value), 12000);
    assert_in_range(lround(found[GRAIN].at.low), 1700, 1999);
    assert_in_range(lround(found[GRAIN].at.high), 2001, 2300);
    assert_int_equal(lround(found[COST].hot.value), 40500);
}

TEST(a_win_that_is_out_of_range_or_in_doubt_has_no_upper_bound)
{
    g_autofree struct finding *distant = findings_for(1e9, 0.1), *doubtful = findings_for(40500, 5);
    assert_true(isinf(distant[GRAIN].at.value));
    assert_int_equal(lround(distant[GRAIN].last_tried), 65536);
    assert_int_equal(lround(doubtful[GRAIN].at.value), 2000);
    assert_true(isinf(doubtful[GRAIN].at.high));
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
    return finding_confirmed(
        &(struct finding){.crossing = &(struct crossing){.measure = MEASURE_SPEEDUP},
                          .quarter = quarter,
                          .fourfold = fourfold});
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
    g_autofree struct finding *findings = findings_for(fixed_ns, doubt);
    json_auto_t *context = json_pack("{si}", "num_cpus", CPUS);
    advice_print(out, &(struct results){.schema = &bench_schema, .context = context}, findings,
                 TABLE_MARKDOWN);
    fclose(out);
    if (!strstr(text, expected))
        fail_msg("%s", text);
}

TEST(advice_gives_the_work_of_a_whole_run)
{
    assert_advice(40500, 0.1, "mine beats sequential code once a run has about 50 us of work.");
    assert_advice(40500, 0.01,
                  "So use mine for a run with more than about 54 us of work, and one thread for a "
                  "shorter one. If your program pauses between runs");
    assert_advice(40500, 5,
                  "but the times are too noisy to be sure.\n- No break-even point is clear");
    assert_advice(1e9, 0.1,
                  "mine did not beat sequential code, even with 1.8 ms of work in a run.");
    assert_advice(1e9, 0.1, "so use one thread.");
    assert_advice(1, 0.1, "even on the smallest run tried, which has 400 ns of work.");
}

TEST(a_gain_beyond_a_cpu_quota_gets_no_verdict)
{
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si}", "num_cpus", CPUS)};
    for (int grain = 16; grain <= 65536; grain *= 4) {
        add_case(&results, grain, 40500, grain > 2000 ? NAN : 0.1);
        results.records[results.count - 1].summary.caveats = grain > 2000 ? CAVEAT_OVER_QUOTA : 0;
    }
    char text[4096] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    g_autofree struct finding *findings = findings_of(&results);
    findings_print(out, findings, TABLE_MARKDOWN);
    advice_print(out, &results, findings, TABLE_MARKDOWN);
    fclose(out);
    results_free(&results);
    if (!strstr(text, "over quota") || !strstr(text, "- The CPU quota prevents a verdict") ||
        strstr(text, "So use") || strstr(text, "noisy") || strstr(text, "roughly"))
        fail_msg("%s", text);
}

/* Requires that the report on `results` opens with each of the `expected` texts, and frees them. */
static void assert_opening(struct results *results, const char *const *expected)
{
    char text[2048] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    assert_non_null(out);
    g_autofree struct finding *findings = findings_of_catalogue(results);
    advice_print(out, results, findings, TABLE_HTML);
    fclose(out);
    results_free(results);
    for (; *expected; expected++)
        if (!strstr(text, *expected))
            fail_msg("%s\nlacks %s", text, *expected);
}

TEST(the_report_opens_with_what_threads_cost_and_prefers_openmp_to_a_faster_pool)
{
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si}", "num_cpus", CPUS)};
    add_case_under("seq", &results, 0, 19500, 0.01);
    const char *const strategies[] = {"unit", "spec", "pool", "omp"};
    const double fixed_ns[] = {900000, 350000, 600, 1500};
    for (int i = 0; i < 4; i++) {
        for (int grain = 0; grain <= 262144; grain = grain ? 4 * grain : 4) {
            add_case_under(strategies[i], &results, grain, fixed_ns[i], 0.01);
            results.records[results.count - 1].workers = i == 1 ? 11 : CPUS;
        }
    }
    /* On four CPUs, a fixed cost is repaid by 4/3 as much work. */
    assert_opening(
        &results, (const char *const[]){
                      "11 new threads (spec) are about 18 times slower than sequential code. Each "
                      "takes about 30 µs to make and join, and the work itself takes only 20 µs.",
                      "a run with OpenMP (omp) takes 1.5 µs. Like any pool, it reuses its threads.",
                      "OpenMP (omp) beats sequential code once a run has about 2 µs of work. With "
                      "11 new threads (spec), a run needs about 470 µs of work.",
                      "So use OpenMP (omp), which comes with your compiler, for a run with more "
                      "than about 2 µs of work",
                      NULL});
}

TEST(the_choice_gives_the_setting_and_the_work_for_a_program_that_runs_once)
{
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si}", "num_cpus", CPUS)};
    for (int grain = 4; grain <= 262144; grain *= 4) {
        double work = (double)REGIONS * grain;
        add_case_under("seq", &results, grain, 0, 0.01);
        add_case_under("omp", &results, grain, 1500, 0.01);
        struct record *omp = &results.records[results.count - 1], *seq = omp - 1;
        omp->summary.baseline = seq->number;
        seq->summary.of_trials[METRIC_FIRST] = work;
        omp->summary.of_trials[METRIC_FIRST] = 300000 + work / (double)CPUS;
    }
    assert_opening(&results,
                   (const char *const[]){"OMP_PROC_BIND=true", "needs about 400 µs of work", NULL});
}

TEST(a_pool_that_loses_to_sequential_code_is_said_to)
{
    struct results results = {.schema = &bench_schema};
    add_case_under("seq", &results, 0, 200, 0.01);
    add_case_under("omp", &results, 0, 600, 0.01);
    assert_opening(&results, (const char *const[]){"but it is still slower than one thread. "
                                                   "Sequential code takes 200 ns.",
                                                   NULL});
}

/* Returns a curve of OpenMP with no gap, and one after 10 ms idle with the given fixed cost. Both
 * begin with the case that gives the fixed cost, as in a suite. */
static struct results results_with_idle_cost(double fixed_ns)
{
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si}", "num_cpus", CPUS)};
    for (int grain = 0; grain <= 65536; grain = grain ? 4 * grain : 4) {
        add_case_under("omp", &results, grain, 1500, 0.01);
        add_case_under("omp", &results, grain, fixed_ns, 0.01);
        case_set(&results.records[results.count - 1].asked, &gap_axis, 10000);
    }
    return results;
}

TEST(the_choice_has_a_second_limit_for_runs_that_follow_a_pause)
{
    struct results results = results_with_idle_cost(30000);
    assert_opening(&results,
                   (const char *const[]){
                       "more than about 2 µs of work, and one thread for a shorter one. If your "
                       "program pauses for 10 ms between runs, a run needs about 40 µs of work.",
                       NULL});
    /* This one pays at the smallest size tried after a pause, which is not the size 0. */
    results = results_with_idle_cost(3000);
    for (int i = 3; i <= 7; i += 2)
        results.records[i].summary.speedup = NO_ESTIMATE;
    assert_opening(&results, (const char *const[]){"a run needs at most 6.9 µs of work.", NULL});
    results = results_with_idle_cost(1e9);
    assert_opening(&results, (const char *const[]){"even 1.8 ms of work is too little.", NULL});
}

TEST(the_report_reads_break_even_points_after_any_pause)
{
    struct results results = results_with_idle_cost(30000);
    for (int i = 1; i < results.count; i += 2)
        case_set(&results.records[i].asked, &gap_axis, 1000);
    assert_opening(&results, (const char *const[]){
                                 "pauses for 1 ms between runs, a run needs about 40 µs", NULL});

    /* The suites' own pause has a sweep of its own, and is still read only once. */
    results = results_with_idle_cost(30000);
    g_autofree struct finding *findings = findings_of_catalogue(&results);
    assert_int_equal(count_of(findings), 4); /* the fixed cost, two grains and one METG */
    results_free(&results);
}

TEST(each_way_of_sharing_a_tally_has_its_own_break_even_point)
{
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si}", "num_cpus", CPUS)};
    for (int i = 0; i < 4; i++) {
        struct bench_case asked = case_new(&tally_workload, "tally");
        strcpy(asked.strategy, "omp");
        case_set(&asked, &items_axis, DEFAULT_TALLY_ITEMS);
        case_set(&asked, &sync_axis, i < 2 ? SYNC_LOCAL : SYNC_MUTEX);
        case_set(&asked, &grain_axis, 1 + i % 2);
        double speedup = i < 2 ? 2 : 0.5;
        struct record *record = results_add(&results, &asked);
        record->summary.median = (struct estimate){1000, 990, 1010};
        record->summary.speedup = (struct estimate){speedup, 0.9 * speedup, 1.1 * speedup};
    }
    assert_opening(&results,
                   (const char *const[]){"with sync=local, OpenMP (omp) beats",
                                         "with sync=mutex, OpenMP (omp sync=mutex) did not beat",
                                         "So, with sync=local, use", NULL});
}

TEST(one_cpu_has_no_break_even_point)
{
    struct results results = {.schema = &bench_schema, .context = json_pack("{si}", "num_cpus", 1)};
    for (int grain = 16; grain <= 65536; grain *= 4)
        add_case(&results, grain, 40500, 0.1);
    g_autofree struct finding *findings = findings_of(&results);
    assert_true(isfinite(findings->at.high));
    assert_null(advice_on_size(findings, findings, NAME_FAMILIAR));
    results_free(&results);
}

TEST(waiting_for_a_busy_cpu_is_not_called_making_threads)
{
    struct results results = {.schema = &bench_schema, .chosen_axes = {&busy_axis}};
    add_case_under("seq", &results, 0, 200, 0.01);
    add_case_under("split", &results, 0, 4e6, 0.01);
    for (int i = 0; i < results.count; i++)
        case_set(&results.records[i].asked, &busy_axis, 1);
    g_autofree struct finding *findings = findings_of(&results);
    g_autofree char *text = advice_on_new_threads(findings);
    assert_string_equal(
        text,
        "For one valid grid, beside 1 busy process, a run with new threads (split) takes 4 ms.");
    results_free(&results);
}

TEST(openmp_is_said_to_pay_later_than_another_pool_only_if_that_is_clear)
{
    for (int fixed_ns = 1400; fixed_ns >= 700; fixed_ns -= 700) {
        struct results results = {.schema = &bench_schema,
                                  .context = json_pack("{si}", "num_cpus", CPUS)};
        for (int grain = 4; grain <= 1024; grain *= 4) {
            add_case_under("omp", &results, grain, 1500, 0.1);
            add_case_under("pool", &results, grain, fixed_ns, 0.1);
        }
        char text[2048] = "";
        FILE *out = fmemopen(text, sizeof text, "w");
        assert_non_null(out);
        g_autofree struct finding *findings = findings_of(&results);
        findings_print_work(out, findings, QUESTION_SIZE);
        fclose(out);
        assert_int_equal(strstr(text, "not the first to pay") != NULL, fixed_ns == 700);
        results_free(&results);
    }
}

TEST(breakeven_with_a_gap_reads_each_curve_once)
{
    struct results results = results_with_idle_cost(30000);
    results.chosen_axes[0] = &gap_axis;
    g_autofree struct finding *findings = findings_of(&results);
    assert_int_equal(count_of(findings), 4); /* the grain and METG, at each of the two gaps */
    results_free(&results);
}

TEST(a_strategy_is_named_by_its_full_number_of_threads)
{
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si}", "num_cpus", CPUS)};
    for (int grain = 4; grain <= 65536; grain *= 4) {
        add_case_under("spec", &results, grain, 40500, 0.01);
        /* The smallest run of a batch or a loop has fewer items than spec has threads. */
        results.records[results.count - 1].workers = grain > 4 ? 11 : 4;
    }
    assert_opening(&results, (const char *const[]){"11 new threads (spec) beat", NULL});
}

TEST(a_loop_is_reported_under_the_conditions_that_it_was_measured_in)
{
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si}", "num_cpus", CPUS)};
    for (int items = 1; items <= 4; items *= 4) {
        struct bench_case asked = case_new(&loop_workload, "./mine.so");
        strcpy(asked.strategy, "omp");
        case_set(&asked, &items_axis, items);
        case_set(&asked, &chunk_axis, 16);
        struct record *record = results_add(&results, &asked);
        record->summary.median = (struct estimate){1000 * items, 990 * items, 1010 * items};
        record->summary.speedup = (struct estimate){2, 1.9, 2.1};
    }
    assert_opening(&results, (const char *const[]){"For ./mine.so, OpenMP (omp chunk=16) beats",
                                                   "2 µs of work (1 item).", NULL});
}

/* Adds a case of a loop whose items take 10 ns each. Only 6 trials or more give an interval. */
static void add_loop_case(struct results *results, const char *strategy, int items, double speedup,
                          int trials)
{
    struct bench_case asked = case_new(&loop_workload, "./mine.so");
    snprintf(asked.strategy, sizeof asked.strategy, "%s", strategy);
    case_set(&asked, &items_axis, items);
    double doubt = trials >= FEWEST_TRIALS ? 1.01 : NAN, time = 10 * items / speedup;
    struct record *record = results_add(results, &asked);
    record->chosen_by_user = true;
    record->workers = case_is_baseline(&asked) ? 1 : CPUS;
    record->summary.trials = trials;
    record->summary.baseline = results->count - !case_is_baseline(&asked);
    record->summary.median = (struct estimate){time, time / doubt, time * doubt};
    record->summary.speedup = (struct estimate){speedup, speedup / doubt, speedup * doubt};
}

TEST(the_report_on_advice_trusts_the_fresh_measurement_and_gives_a_rough_point)
{
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si}", "num_cpus", CPUS)};
    const struct {
        const char *strategy;
        int items;
        double speedup;
        int trials;
    } steps[] = {
        {"tbb", 4000, 3.5, 2}, {"omp", 4000, 0.5, 3}, {"omp", 4000, 2, 20}, {"omp", 1200, 0.5, 5}};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        add_loop_case(&results, "seq", steps[i].items, 1, steps[i].trials);
        add_loop_case(&results, steps[i].strategy, steps[i].items, steps[i].speedup,
                      steps[i].trials);
    }
    mark_main_case(results.records, results.count, NULL);
    assert_opening(&results,
                   (const char *const[]){
                       "With OpenMP (omp), the best way found, it is 2 times faster",
                       "once a run has roughly 20 µs of work (2,000 items).", "So use OpenMP (omp)",
                       "run breakeven with <code>--gap</code> and", NULL});
}

TEST(the_main_case_is_the_one_that_the_file_names_if_that_has_a_time)
{
    json_auto_t *context = json_pack("{si}", "main_case", 2);
    for (int failed = 0; failed < 2; failed++) {
        struct results results = {.schema = &bench_schema};
        for (int speedup = 2; speedup <= 3; speedup++) {
            add_loop_case(&results, "seq", 4000, 1, 20);
            add_loop_case(&results, "omp", 4000, speedup, 20);
        }
        results.records[1].status = failed ? CASE_WRONG : CASE_OK;
        mark_main_case(results.records, results.count, context);
        for (int i = 0; i < results.count; i++)
            assert_int_equal(results.records[i].is_main, i == (failed ? 3 : 1));
        results_free(&results);
    }
}

TEST(the_report_reads_break_even_points_under_any_condition_of_breakeven)
{
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si}", "num_cpus", CPUS)};
    for (int grain = 16; grain <= 65536; grain *= 4) {
        add_case_under("omp", &results, grain, 40500, 0.01);
        case_set(&results.records[results.count - 1].asked, &pin_axis, PIN_NONE);
    }
    assert_opening(&results, (const char *const[]){"(omp pin=none) beats", "54 µs", NULL});
}

TEST(a_rough_point_is_not_called_noisy_in_the_table)
{
    struct results results = {.schema = &bench_schema};
    add_loop_case(&results, "omp", 1000, 0.5, 3);
    add_loop_case(&results, "omp", 4000, 2, 3);
    char text[1024] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    assert_non_null(out);
    g_autofree struct finding *findings = findings_of_catalogue(&results);
    findings_print(out, findings, TABLE_TEXT);
    fclose(out);
    assert_non_null(strstr(text, "not measured"));
    results_free(&results);
}

TEST(the_report_on_several_sizes_opens_with_the_largest)
{
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si}", "num_cpus", CPUS)};
    for (int items = 2; items <= 2000; items *= 1000) {
        add_loop_case(&results, "seq", items, 1, 20);
        add_loop_case(&results, "omp", items, items / 1000.0, 20);
    }
    mark_main_case(results.records, results.count, NULL);
    assert_opening(&results,
                   (const char *const[]){"2000 items) takes 20 µs", "it is 2 times faster", NULL});
}

TEST(a_sentence_has_only_the_digits_that_the_interval_supports)
{
    assert_string_equal(rounded_duration((struct estimate){36400, 35000, 38000}).text, "36 us");
    assert_string_equal(rounded_duration((struct estimate){36400, 25000, 48000}).text, "40 us");
    assert_string_equal(rounded_duration((struct estimate){1560, 0, 1640}).text, "1.6 us");
    assert_string_equal(rounded_duration((struct estimate){998, 997, 999}).text, "1 us");
    assert_string_equal(rounded_count((struct estimate){1234, 1200, 1300}, "item").text,
                        "1,200 items");
    assert_string_equal(rounded_count((struct estimate){8.2, 5, 20}, "item").text, "9 items");
    assert_string_equal(slowdown_phrase((struct estimate){8.95, 7, 11}).text, "9 times slower");
    assert_string_equal(slowdown_phrase((struct estimate){0.52, 0.5, 0.54}).text,
                        "1.9 times faster");
    assert_string_equal(slowdown_phrase((struct estimate){1.04, 1.03, 1.05}).text, "4% slower");
    assert_string_equal(slowdown_phrase((struct estimate){3, 0.9, 5}).text,
                        "neither clearly slower nor faster");
}

TEST(an_interval_includes_its_own_value)
{
    /* The first point has no interval. */
    struct curve curve = {.count = 2,
                          .points = {{.x = 1, .y = {0.5, NAN, NAN}}, {.x = 8, .y = {2, 1.5, 3}}}};
    struct estimate at = curve_crossing(&curve, 1);
    assert_true(at.low <= at.value && at.value <= at.high);

    /* A disturbance makes the baseline, and so the work, look larger at the smaller sizes. */
    struct results results = {.schema = &bench_schema,
                              .context = json_pack("{si}", "num_cpus", CPUS)};
    for (int grain = 1024; grain <= 65536; grain *= 4) {
        add_case(&results, grain, 40500, 0.1);
        results.records[results.count - 1].summary.median.value *= 1e12 / grain / grain;
    }
    g_autofree struct finding *findings = findings_of(&results);
    assert_int_equal(count_of(findings), 2);
    for (const struct finding *each = findings; each->sweep; each++) {
        assert_true(each->shown.low <= each->shown.value && each->shown.value <= each->shown.high);
        assert_true(each->work.low <= each->work.value && each->work.value <= each->work.high);
    }
    results_free(&results);
}

TEST(a_point_that_never_clearly_pays_is_not_confirmed)
{
    assert_false(finding_confirmed(
        &(struct finding){.crossing = &(struct crossing){.measure = MEASURE_SPEEDUP},
                          .at = {100, 50, INFINITY},
                          .quarter = {0.4, 0.3, 0.5},
                          .fourfold = {1.5, 1.4, 1.6}}));
}

TEST(a_metg_that_was_not_reached_is_bounded_by_the_longest_run_tried)
{
    g_autofree struct finding *found = findings_for(1e7, 0.1);
    assert_true(isinf(found[METG].shown.value));
    assert_close(found[METG].shown_tried, (1e7 + 27 * 65536.0 / 4) * 4 / 27);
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
    g_autofree struct finding *findings = findings_of(&results);
    assert_close(findings->first_tried, 64);
    assert_close(findings->last_tried, 256);
    results_free(&results);
}

TEST(the_cold_cost_is_that_after_the_longest_gap)
{
    struct results results = {.schema = &bench_schema};
    for (int i = 0; i < 3; i++) {
        add_case(&results, 0, 1000 * (i + 1), 0.1);
        case_set(&results.records[i].asked, &gap_axis, 5000 * i);
    }
    g_autofree struct finding *findings = findings_of(&results);
    assert_close(findings[COST].hot.value, 1000);
    assert_close(findings[COST].cold.value, 3000);
    assert_int_equal(findings[COST].gap_us, 10000);
    results_free(&results);
}

TEST(the_best_thread_count_is_the_one_with_the_highest_speed_up)
{
    const struct sweep *sweep = bench_schema.sweeps;
    while (!sweep->for_breakeven || sweep->along.axis != &threads_axis)
        sweep++;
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
    g_autofree struct finding *findings = findings_of(&results);
    assert_int_equal(count_of(findings), 1);
    assert_close(findings->best_threads, 2);
    assert_close(findings->best_speedup.value, 1.9);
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
        g_autofree struct finding *findings = findings_of(&results);
        /* At half the efficiency a run takes 81,000 ns. */
        assert_close(findings[METG].shown.value, 81000.0 * 4 / tasks[i]);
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
        cmocka_unit_test(a_gain_beyond_a_cpu_quota_gets_no_verdict),
        cmocka_unit_test(
            the_report_opens_with_what_threads_cost_and_prefers_openmp_to_a_faster_pool),
        cmocka_unit_test(the_choice_gives_the_setting_and_the_work_for_a_program_that_runs_once),
        cmocka_unit_test(a_pool_that_loses_to_sequential_code_is_said_to),
        cmocka_unit_test(the_choice_has_a_second_limit_for_runs_that_follow_a_pause),
        cmocka_unit_test(the_report_reads_break_even_points_after_any_pause),
        cmocka_unit_test(each_way_of_sharing_a_tally_has_its_own_break_even_point),
        cmocka_unit_test(one_cpu_has_no_break_even_point),
        cmocka_unit_test(waiting_for_a_busy_cpu_is_not_called_making_threads),
        cmocka_unit_test(openmp_is_said_to_pay_later_than_another_pool_only_if_that_is_clear),
        cmocka_unit_test(the_main_case_is_the_one_that_the_file_names_if_that_has_a_time),
        cmocka_unit_test(the_report_reads_break_even_points_under_any_condition_of_breakeven),
        cmocka_unit_test(a_rough_point_is_not_called_noisy_in_the_table),
        cmocka_unit_test(the_report_on_several_sizes_opens_with_the_largest),
        cmocka_unit_test(breakeven_with_a_gap_reads_each_curve_once),
        cmocka_unit_test(a_strategy_is_named_by_its_full_number_of_threads),
        cmocka_unit_test(a_loop_is_reported_under_the_conditions_that_it_was_measured_in),
        cmocka_unit_test(the_report_on_advice_trusts_the_fresh_measurement_and_gives_a_rough_point),
        cmocka_unit_test(a_sentence_has_only_the_digits_that_the_interval_supports),
        cmocka_unit_test(an_interval_includes_its_own_value),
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
