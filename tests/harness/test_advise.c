/* What `advise` chooses when the times are scripted, and whether the code that it gives works. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "commands/bench/advise.h"
#include "harness/analyse/library.h"
#include "harness/experiment/warnings.h"
#include "strategies/cpus.h"
#include "strategies/registry.h"
#include "tests/harness/scripted.h"
#include "workloads/axes.h"

/* An item takes 10 ns. The experiment comes first, so that the script can find the rest from it. */
struct scripted_loop {
    struct experiment experiment;
    /* Returns the share of seq's time that the case takes, before its fixed cost. */
    double (*share)(const struct record *record, const char *stage);
    int threads, trials;      /* 0 for 8 threads, and for the default trials */
    int wrong_below;          /* threads give a wrong answer on fewer items than this */
    bool waits;               /* whether a run sleeps for most of its time */
    bool is_noisy;            /* whether threads lose in two rounds out of five */
    int fails_below;          /* threads crash on fewer items than this */
    double quota;             /* of the machine's 8 CPUs, or 0 */
    double unpinned_start_ns; /* what threads that are not pinned add to the first run */
    int slow_starts_in_three;
    double budget;
    struct advice advice;
};

/* A run costs 1 us more than its share, or 50 us more after a gap. */
static int measure_by_script(struct experiment *experiment)
{
    const struct scripted_loop *loop = (struct scripted_loop *)experiment;
    for (; experiment->measured < experiment->results.count; experiment->measured++) {
        struct record *record = &experiment->results.records[experiment->measured];
        double ns = 10.0 * case_get(&record->asked, &items_axis);
        if (!case_is_baseline(&record->asked))
            ns = ns * loop->share(record, experiment->stage) +
                 (case_get(&record->asked, &gap_axis) ? 50000 : 1000);
        for (int round = 0; round < experiment->trials; round++) {
            bool loses = loop->is_noisy && record->workers > 1 && round % 5 >= 3;
            struct trial *trial = script_trial(record, TIMES(loses ? 2.1 * ns : ns));
            trial->round += experiment->rounds;
            trial->metrics[METRIC_CPU] = loop->waits ? ns / 100 : ns;
            trial->metrics[METRIC_SWITCHES] = loop->waits;
            bool starts_slowly = round % 3 < loop->slow_starts_in_three && record->workers > 1 &&
                                 case_get(&record->asked, &pin_axis) == PIN_NONE;
            trial->metrics[METRIC_FIRST] = ns + (starts_slowly ? loop->unpinned_start_ns : 0);
            experiment->plans[experiment->measured].spent += 3 * ns / 1e9;
        }
        if (record->workers > 1 && case_get(&record->asked, &items_axis) < loop->wrong_below)
            record_mark(record, CASE_WRONG, "the sum differs");
        if (record->workers > 1 && case_get(&record->asked, &items_axis) < loop->fails_below)
            record_mark(record, CASE_FAILED, "it crashed");
    }
    experiment->rounds += experiment->trials;
    results_summarise(&experiment->results);
    return 0;
}

/* Returns the case that is advised for so many items. */
static const struct record *advised(struct scripted_loop *loop, int items)
{
    const struct strategy_entry *const entries[] = {&seq_entry, &omp_entry, &tbb_entry,
                                                    &steal_entry};
    loop->experiment = (struct experiment){.trials = loop->trials ? loop->trials : DEFAULT_TRIALS,
                                           .results.schema = &bench_schema};
    if (loop->quota > 0)
        loop->experiment.results.context =
            json_pack("{si sf}", "num_cpus", 8, "cpu_quota", loop->quota);
    for (int i = 0; i < 4; i++) {
        const struct strategy *strategy = &entries[i]->strategy;
        struct bench_case asked = case_new(&loop_workload, "./mine.so");
        snprintf(asked.strategy, sizeof asked.strategy, "%s", strategy->name);
        case_set(&asked, &items_axis, items);
        case_set(&asked, &threads_axis, !i ? NOT_APPLICABLE : loop->threads ? loop->threads : 8);
        case_set(&asked, &schedule_axis, strategy->flags & STRATEGY_SCHEDULES ? 0 : NOT_APPLICABLE);
        experiment_add(&loop->experiment, &asked, i,
                       &(struct plan){.effort.runs = 9000, .flags = strategy->flags});
    }
    assert_int_equal(advise(&loop->experiment, measure_by_script,
                            (struct advice_limits){.budget = loop->budget}, &loop->advice),
                     0);
    return loop->advice.record;
}

static void assert_label(struct scripted_loop *loop, int items, const char *expected)
{
    g_autofree char *label = case_label(&advised(loop, items)->asked, NULL);
    assert_string_equal(label, expected);
}

static bool uses(const struct record *record, const char *strategy)
{
    return strcmp(record->asked.strategy, strategy) == 0;
}

static double nearly_equal(const struct record *record, const char *stage)
{
    (void)stage;
    return (uses(record, "steal") ? 0.485 : 0.5) * (record->workers == 4   ? 1.3
                                                    : record->workers == 2 ? 1.6
                                                                           : 1);
}

TEST(between_equals_it_takes_static_openmp_and_finds_both_sizes)
{
    struct scripted_loop loop = {.share = nearly_equal};
    assert_label(&loop, 100000, "omp threads=8 pin=none");
    assert_int_equal(loop.advice.kind, ADVICE_THREADS);
    /* 10 n = 1.05 (5 n + 1,000), and likewise with 50,000. */
    assert_close(loop.advice.hot.at.value, ceil(1050 / 4.75));
    assert_estimate(loop.advice.idle.at, 52500 / 4.75, 52500 / 4.75, 52500 / 4.75);
    assert_null(loop.advice.unpinned);
    experiment_free(&loop.experiment);
}

static double nearly_free(const struct record *record, const char *stage)
{
    (void)record, (void)stage;
    return 0.2;
}

TEST(the_size_from_which_it_pays_is_the_upper_end_of_its_interval)
{
    struct scripted_loop loop = {.share = nearly_free, .is_noisy = true};
    advised(&loop, 100000);
    assert_true(loop.advice.hot.at.low < loop.advice.hot.at.high);
    assert_close(loop.advice.hot.at.value, loop.advice.hot.at.high);
    experiment_free(&loop.experiment);
}

static double gains_in_a_step(const struct record *record, const char *stage)
{
    (void)stage;
    return case_get(&record->asked, &items_axis) < 1500 ? 1 : 0.2;
}

TEST(it_promises_no_size_that_lies_before_a_step_in_the_gain)
{
    struct scripted_loop loop = {.share = gains_in_a_step};
    advised(&loop, 100000);
    assert_in_range(loop.advice.hot.at.value, 1500, 3000);
    experiment_free(&loop.experiment);
}

static double tbb_ahead(const struct record *record, const char *stage)
{
    (void)stage;
    return uses(record, "tbb") && record->workers == 8 ? 0.3 : 0.6;
}

TEST(between_equals_it_takes_the_schedule_that_is_usual_for_the_library)
{
    struct scripted_loop loop = {.share = tbb_ahead};
    assert_label(&loop, 100000, "tbb threads=8 pin=none schedule=dynamic");
    experiment_free(&loop.experiment);
}

TEST(where_nothing_pays_it_finds_the_size_from_which_it_would)
{
    struct scripted_loop loop = {.share = nearly_equal};
    advised(&loop, 20);
    assert_int_equal(loop.advice.kind, ADVICE_SEQUENTIAL);
    assert_close(loop.advice.hot.at.value, ceil(1050 / 4.75));
    experiment_free(&loop.experiment);
}

static double never_pays(const struct record *record, const char *stage)
{
    (void)record, (void)stage;
    return 1.2;
}

TEST(a_loop_that_never_pays_is_tried_until_a_run_takes_20_ms)
{
    struct scripted_loop loop = {.share = never_pays};
    advised(&loop, 10000);
    assert_true(loop.advice.kind == ADVICE_SEQUENTIAL && isinf(loop.advice.hot.at.value) &&
                isnan(loop.advice.idle.at.value));
    assert_close(loop.advice.hot.tried, 2560000);
    experiment_free(&loop.experiment);
}

static double best_in_chunks_of_49_on_4_threads(const struct record *record, const char *stage)
{
    (void)stage;
    return case_get(&record->asked, &chunk_axis) != 49 ? 0.9 : record->workers == 4 ? 0.4 : 0.5;
}

TEST(it_finds_the_chunk_and_the_threads_that_are_clearly_best)
{
    struct scripted_loop loop = {.share = best_in_chunks_of_49_on_4_threads};
    assert_label(&loop, 100000, "omp chunk=49 threads=4 pin=none schedule=dynamic");
    experiment_free(&loop.experiment);
}

static double better_with_small_chunks(const struct record *record, const char *stage)
{
    (void)stage;
    int chunk = case_get(&record->asked, &chunk_axis);
    return !chunk || record->workers < 8 ? 0.9 : 0.5 + chunk * 4e-6;
}

TEST(of_near_ties_it_takes_the_fewest_chunks_and_keeps_their_number_at_every_size)
{
    struct scripted_loop loop = {.share = better_with_small_chunks};
    assert_int_equal(chunks_a_worker(advised(&loop, 100000)), 4);
    const struct record *last = &loop.experiment.results.records[loop.experiment.results.count - 1];
    assert_int_equal(case_get(&last->asked, &chunk_axis),
                     (case_get(&last->asked, &items_axis) + 31) / 32);
    assert_in_range(loop.advice.hot.at.value, 200, 250);
    experiment_free(&loop.experiment);
}

TEST(a_slow_loop_gets_fewer_cases_and_keeps_to_the_budget)
{
    struct scripted_loop loop = {.share = nearly_equal, .budget = 60};
    advised(&loop, 100000000);
    double spent = 0;
    for (int i = 0; i < loop.experiment.results.count; i++)
        spent += loop.experiment.plans[i].spent;
    assert_true(spent <= 60 && loop.advice.is_cut_short && loop.advice.kind == ADVICE_THREADS);
    experiment_free(&loop.experiment);
}

static double lucky_until_measured_afresh(const struct record *record, const char *stage)
{
    return uses(record, "steal") && !strstr(stage, "afresh") ? 0.249 : 0.499;
}

TEST(the_speed_up_that_it_states_is_not_the_one_that_chose_the_winner)
{
    struct scripted_loop loop = {.share = lucky_until_measured_afresh};
    const struct record *winner = advised(&loop, 100000);
    assert_string_equal(winner->asked.strategy, "steal");
    assert_close(winner->summary.speedup.value, 2);
    assert_close(loop.advice.first_speedup, 4);
    experiment_free(&loop.experiment);
}

TEST(a_wrong_answer_at_another_size_takes_the_place_of_the_advice)
{
    struct scripted_loop loop = {.share = nearly_equal, .wrong_below = 1000};
    assert_int_equal(advised(&loop, 100000)->status, CASE_WRONG);
    assert_true(loop.advice.kind == ADVICE_WRONG && isnan(loop.advice.hot.at.value));
    experiment_free(&loop.experiment);
}

TEST(a_single_worker_never_pays_however_lucky_its_times_are)
{
    struct scripted_loop loop = {.share = nearly_equal, .threads = 1};
    advised(&loop, 100000);
    assert_true(loop.advice.kind == ADVICE_SEQUENTIAL && isnan(loop.advice.hot.at.value));
    experiment_free(&loop.experiment);
}

TEST(a_gain_whose_interval_includes_none_does_not_pay)
{
    struct scripted_loop loop = {.share = nearly_equal, .is_noisy = true};
    assert_true(record_speedup(advised(&loop, 100000)).value > 1.1);
    assert_true(loop.advice.kind == ADVICE_UNSURE && isnan(loop.advice.hot.at.value));
    experiment_free(&loop.experiment);
}

static double better_with_every_thread(const struct record *record, const char *stage)
{
    (void)stage;
    return 1.0 / record->workers;
}

TEST(only_a_loop_that_waits_gets_more_threads)
{
    for (int waits = 0; waits < 2; waits++) {
        struct scripted_loop loop = {.share = better_with_every_thread, .waits = waits};
        assert_int_equal(advised(&loop, 100000)->workers, waits ? 512 : 8);
        experiment_free(&loop.experiment);
    }
}

TEST(a_slow_loop_keeps_enough_trials_for_an_interval)
{
    struct scripted_loop loop = {.share = nearly_equal, .trials = 7};
    assert_int_equal(advised(&loop, 10000000)->trial_count, FEWEST_TRIALS);
    assert_int_equal(loop.advice.kind, ADVICE_THREADS);
    experiment_free(&loop.experiment);
}

TEST(a_size_that_fails_leaves_the_sizes_unknown)
{
    for (int fails_below = 200; fails_below <= 1000; fails_below += 800) {
        struct scripted_loop loop = {.share = nearly_equal, .fails_below = fails_below};
        advised(&loop, 100000);
        assert_true(loop.advice.has_failures && isnan(loop.advice.hot.at.value));
        experiment_free(&loop.experiment);
    }
}

TEST(the_few_trials_that_guide_the_search_get_no_warning)
{
    struct scripted_loop loop = {.share = nearly_equal};
    advised(&loop, 100000);
    json_auto_t *warnings = json_array();
    warn_afterwards(warnings, &loop.experiment);
    assert_int_equal(json_array_size(warnings), 0);
    experiment_free(&loop.experiment);
}

/* Returns what `print` makes of the answer. The caller frees it. */
static char *printed(void (*print)(FILE *, const struct loop_answer *),
                     const struct loop_answer *answer)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    print(out, answer);
    fclose(out);
    return text;
}

/* Requires lines that fit a terminal. Returns whether `words` are in them. */
static bool says(const struct loop_answer *answer, const char *words)
{
    g_autofree char *text = printed(loop_answer_print, answer);
    for (const char *line = text; *line; line = strchr(line, '\n') + 1)
        assert_in_range(strcspn(line, "\n"), 0, TERMINAL_WIDTH);
    return strstr(g_strdelimit(text, "\n", ' '), words);
}

TEST(pinning_is_advised_even_if_only_some_unpinned_starts_are_slow)
{
    struct scripted_loop loop = {
        .share = nearly_equal, .unpinned_start_ns = 1499000, .slow_starts_in_three = 1};
    assert_label(&loop, 100000, "omp threads=8");
    experiment_free(&loop.experiment);
}

TEST(it_gives_the_setting_where_pinning_pays_and_warns_first_of_a_loss_in_one_run)
{
    struct scripted_loop loop = {
        .share = nearly_equal, .unpinned_start_ns = 1499000, .slow_starts_in_three = 3};
    advised(&loop, 100000);
    struct loop_answer answer = {.advice = loop.advice};
    assert_true(says(&answer, "OMP_PROC_BIND=true") && says(&answer, "program ./before ./after"));
    assert_close(loop.advice.unpinned->summary.once.value, 0.5);
    g_autofree char *json = printed(loop_answer_print_json, &answer);
    assert_non_null(
        strstr(json, "\"speedup_once\": 1.996, \"environment\": \"OMP_PROC_BIND=true\""));
    experiment_free(&loop.experiment);

    loop.share = tbb_ahead;
    advised(&loop, 100000);
    answer.advice = loop.advice;
    g_autofree char *text = printed(loop_answer_print, &answer);
    assert_true(g_str_has_prefix(text, "Do not thread") && says(&answer, "1.80x slower"));
    assert_false(says(&answer, "OMP_PROC_BIND"));
    experiment_free(&loop.experiment);
}

TEST(a_gain_beyond_a_cpu_quota_gets_no_verdict_and_no_size)
{
    struct scripted_loop loop = {.share = nearly_equal, .quota = 1.5};
    advised(&loop, 100000);
    struct loop_answer answer = {.advice = loop.advice};
    assert_true(says(&answer, "quota prevents a verdict"));
    assert_false(says(&answer, "sequential") || says(&answer, "pay") || says(&answer, "quieter"));
    g_autofree char *json = printed(loop_answer_print_json, &answer);
    assert_non_null(strstr(json, "\"strategy\": null, \"threads\": null"));
    experiment_free(&loop.experiment);

    /* The loss on 20 items is real. Only the gain on more of them is in doubt. */
    advised(&loop, 20);
    answer.advice = loop.advice;
    assert_true(loop.advice.kind == ADVICE_SEQUENTIAL && isnan(loop.advice.hot.at.value));
    assert_true(says(&answer, "quota prevents a verdict") && !says(&answer, "pay"));
    experiment_free(&loop.experiment);
}

TEST(each_answer_says_what_matters_most_in_lines_that_fit_a_terminal)
{
    struct record record = {
        .asked = case_new(&loop_workload, "./mine.so"),
        .workers = 128,
        .summary = {.median.value = 1e6, .speedup = {12.5, 11.25, 13.75}, .once.value = 2}};
    g_autofree char *cause = NULL;
    for (int i = 0; i < 5; i++)
        text_add(&cause, "The evidence for a cause can take several lines of the answer. ");
    text_add(&cause, "Its cure comes last.");
    struct loop_answer answer = {.advice = {.kind = ADVICE_THREADS,
                                            .record = &record,
                                            .baseline = &record,
                                            .first_speedup = 12,
                                            .hot.at = {1234567, 0, INFINITY},
                                            .idle = {.at.value = INFINITY, .tried = 6.4e7}},
                                 .diagnosis = {.count = 1, .texts = {cause}}};
    case_set(&record.asked, &items_axis, 2000000000);
    case_set(&record.asked, &schedule_axis, SCHEDULE_DYNAMIC);
    case_set(&record.asked, &chunk_axis, 65536);
    const char *const strategies[] = {"llvm-omp", "tbb", "steal", "pool"};
    for (int i = 0; i < 4; i++) {
        snprintf(record.asked.strategy, sizeof record.asked.strategy, "%s", strategies[i]);
        answer.code = library_code(&record, 1234567, true);
        assert_true(says(&answer, "Its cure comes last."));
        g_clear_pointer(&answer.code, g_free);
    }
    assert_true(says(&answer, "1,200,000 items") && says(&answer, "not even at 64,000,000"));
    answer.advice.hot.at = (struct estimate){2000, 1000, 9000};
    assert_true(says(&answer, "between 1,000 and 9,000 items"));
    answer.diagnosis = (struct diagnosis){0};
    assert_true(says(&answer, "within 5% of the fastest"));
    answer.advice.first_speedup = 20;
    assert_true(says(&answer, "unsteady"));
    answer.advice.has_failures = true;
    assert_true(says(&answer, "crashed or hung"));
    answer.advice.kind = ADVICE_UNSURE;
    assert_true(says(&answer, "varied too much"));
    answer.advice.kind = ADVICE_SEQUENTIAL;
    assert_true(says(&answer, "Stay with sequential code."));
    record.workers = 1;
    assert_true(says(&answer, "one CPU"));
}

static char *code_for(const char *strategy, int schedule, int chunk, int threads)
{
    struct record record = {.asked = case_new(&loop_workload, "./mine.so"),
                            .workers = threads,
                            .default_threads = threads == usable_cpus()};
    case_set(&record.asked, &items_axis, 200);
    snprintf(record.asked.strategy, sizeof record.asked.strategy, "%s", strategy);
    case_set(&record.asked, &schedule_axis, schedule);
    case_set(&record.asked, &chunk_axis, chunk);
    return library_code(&record, 3, true);
}

static void put_form(FILE *program, const char *strategy, int schedule, int chunk, int threads)
{
    char *code = code_for(strategy, schedule, chunk, threads);
    const char *pragma = strstr(code, "#pragma");
    assert_true(!pragma || !strstr(pragma + 1, "#pragma")); /* It offers no second way. */
    /* The first statement of the code says how many slots the state needs. */
    fprintf(
        program,
        "check_form([] { %.*s; return workers; }(), %s, [](void *state, size_t items) {\n%s});\n",
        (int)strcspn(code, ";"), code, threads == usable_cpus() ? "true" : "false", code);
    free(code);
}

/* tests/harness/pasted_code.cpp runs the forms, and has the checks. */
TEST(each_form_of_the_code_runs_every_item_once_on_its_own_workers)
{
    char folder[] = "/tmp/advice-XXXXXX";
    assert_non_null(mkdtemp(folder));
    FILE *forms = fopen(phrase("%s/forms.inc", folder).text, "w");
    bool has_tbb = strategy_is_built(&tbb_entry);
    int cpus = affinity_count(affinity_allowed());
    for (int threads = MAX(cpus - 1, 1); threads <= cpus + 1; threads++) {
        put_form(forms, "omp", SCHEDULE_STATIC, 0, threads);
        put_form(forms, "llvm-omp", SCHEDULE_DYNAMIC, 16, threads);
        put_form(forms, "steal", NOT_APPLICABLE, 0, threads);
    }
    assert_null(code_for("pool", SCHEDULE_STATIC, 0, 2));
    for (int form = 0; form < 4 && has_tbb; form++)
        put_form(forms, "tbb", form % 2 ? SCHEDULE_DYNAMIC : SCHEDULE_STATIC, 0, cpus + form / 2);
    fclose(forms);
    g_autofree char *command = g_strdup_printf(
        "cc -c -o %s/steal.o libsteal/steal.c && c++ -std=c++17 -Wall -Werror -fopenmp -I. -I%s "
        "-o %s/main tests/harness/pasted_code.cpp %s/steal.o %s && %s/main && taskset -c %d "
        "%s/main; "
        "status=$?; rm -r %s; exit $status",
        folder, folder, folder, folder, has_tbb ? "-DHAVE_TBB -ltbb" : "", folder, sched_getcpu(),
        folder, folder);
    assert_int_equal(system(command), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(between_equals_it_takes_static_openmp_and_finds_both_sizes),
        cmocka_unit_test(between_equals_it_takes_the_schedule_that_is_usual_for_the_library),
        cmocka_unit_test(the_size_from_which_it_pays_is_the_upper_end_of_its_interval),
        cmocka_unit_test(where_nothing_pays_it_finds_the_size_from_which_it_would),
        cmocka_unit_test(it_promises_no_size_that_lies_before_a_step_in_the_gain),
        cmocka_unit_test(a_loop_that_never_pays_is_tried_until_a_run_takes_20_ms),
        cmocka_unit_test(it_finds_the_chunk_and_the_threads_that_are_clearly_best),
        cmocka_unit_test(the_speed_up_that_it_states_is_not_the_one_that_chose_the_winner),
        cmocka_unit_test(a_wrong_answer_at_another_size_takes_the_place_of_the_advice),
        cmocka_unit_test(a_single_worker_never_pays_however_lucky_its_times_are),
        cmocka_unit_test(a_gain_whose_interval_includes_none_does_not_pay),
        cmocka_unit_test(only_a_loop_that_waits_gets_more_threads),
        cmocka_unit_test(a_slow_loop_keeps_enough_trials_for_an_interval),
        cmocka_unit_test(a_size_that_fails_leaves_the_sizes_unknown),
        cmocka_unit_test(the_few_trials_that_guide_the_search_get_no_warning),
        cmocka_unit_test(a_gain_beyond_a_cpu_quota_gets_no_verdict_and_no_size),
        cmocka_unit_test(each_answer_says_what_matters_most_in_lines_that_fit_a_terminal),
        cmocka_unit_test(
            of_near_ties_it_takes_the_fewest_chunks_and_keeps_their_number_at_every_size),
        cmocka_unit_test(a_slow_loop_gets_fewer_cases_and_keeps_to_the_budget),
        cmocka_unit_test(pinning_is_advised_even_if_only_some_unpinned_starts_are_slow),
        cmocka_unit_test(
            it_gives_the_setting_where_pinning_pays_and_warns_first_of_a_loss_in_one_run),
        cmocka_unit_test(each_form_of_the_code_runs_every_item_once_on_its_own_workers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
