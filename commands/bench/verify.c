/* `bench verify` tests for right answers instead of timing them. It either runs the conformance
 * suite on each strategy, or runs a user's loop under each strategy. */
#include <math.h>

#include "commands/bench/bench.h"
#include "commands/bench/loop_argument.h"
#include "libsudoku/write.h"
#include "strategies/registry.h"
#include "support/child.h"
#include "support/program.h"
#include "workloads/axes.h"
#include "workloads/loop_source.h"
#include "workloads/registry.h"
#include "workloads/sudoku/conformance.h"
#include "workloads/user_loop.h"

enum { RUNS_PER_ROUND = 8 };

/* One strategy's run of the conformance suite. It is in shared memory: the child process writes
 * `passed` and `suite`, so the parent can tell how far it got even after a crash. */
struct verification {
    const char *strategy;
    int threads, rounds;
    uint64_t seed;
    bool passed;
    struct conformance suite;
};

/* This runs in the child process. */
static int run_suite(void *argument)
{
    struct verification *verification = argument;
    struct conformance *suite = &verification->suite;
    struct strategy strategy;
    verification->passed =
        strategy_load(&strategy, verification->strategy, suite->fault, sizeof suite->fault) &&
        conformance_run(suite, &strategy, verification->threads, verification->rounds,
                        verification->seed);
    return EXIT_GOOD;
}

static void print_last_grid(const struct conformance *suite)
{
    struct sudoku_grid grid = {0};
    if (!suite->cell_count || sudoku_grid_blank(&grid, suite->shape) != SUDOKU_OK)
        return;
    for (int cell = 0; cell < suite->cell_count; cell++)
        sudoku_grid_set(&grid, cell, suite->values[cell]);
    puts("The grid on which it went wrong:");
    sudoku_write_rows(stdout, &grid);
    sudoku_grid_free(&grid);
}

/* Prints whether a strategy passed the suite, and returns the exit status for that. */
static int report_strategy(const struct verification *verification, struct child_result result)
{
    const struct conformance *suite = &verification->suite;
    g_autofree char *name = text_format("%s", verification->strategy);
    bool passed = verification->passed && result.end == CHILD_EXITED && result.status == EXIT_GOOD;
    if (passed) {
        printf("%s: passed, in %ld runs\n", name, (long)suite->runs);
    } else {
        printf("%s: FAILED in run %ld, %s: %s%s\n", name, (long)suite->runs, suite->stage,
               *suite->fault ? "" : "it ", *suite->fault ? suite->fault : result.description.text);
        print_last_grid(suite);
    }
    return passed ? EXIT_GOOD : suite->wrong ? EXIT_BAD_ANSWER : EXIT_UNFINISHED;
}

/* Prints that the loop passed under the strategy at position `slot` of --strategy, or else the
 * worst of its faults there. It prints nothing if no case has that slot. */
static void report_workload(const struct results *results, int slot)
{
    const struct record *worst = NULL;
    double runs = 0;
    for (const struct record *each = results->records; each < results->records + results->count;
         each++) {
        if (each->slot != slot)
            continue;
        worst = worst && worst->status >= each->status ? worst : each;
        runs += each->summary.runs;
    }
    if (!worst)
        return;
    g_autofree char *name = text_format("%s", worst->asked.strategy);
    g_autofree char *title = case_title(&worst->asked, NULL);
    g_autofree char *label = case_label(&worst->asked, NULL);
    if (worst->status >= CASE_FAILED)
        printf("%s: FAILED on %s, under %s: %s\n", name, title, label, worst->reason);
    else
        printf("%s: %s %.0f runs\n", name,
               worst->status == CASE_PARTIAL ? "interrupted after" : "passed, in", runs);
}

/* Chooses the sizes and the runs of each case so that a round takes about ten seconds at most. A
 * slow loop first gets fewer runs, and then fewer sizes. */
static int size_by_time(struct request *request, int rounds)
{
    enum { CASES_A_SIZE = 40, UNTIMED_RUNS = 3 };
    const double round_ns = 10e9, long_enough_ns = 1e6;
    double all_items = 0;
    struct item_time time;
    int status = time_an_item(*request, long_enough_ns, &time);
    /* This is how many items a case has time for, over all its runs. */
    double affordable = round_ns / (double)CASES_A_SIZE / time.item_ns;
    struct int_list *list = request_list(request, &items_axis);
    bool is_given = list->count > 0;
    for (int i = 0; i < list->count; i++)
        all_items += list->values[i];
    const int sizes[] = {5, UNSET, 2, 1, 29}; /* the most telling first */
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes && !is_given; i++) {
        double items = sizes[i] == UNSET ? time.own_items : sizes[i];
        if (list->count > 0 && (all_items + items) * (1 + UNTIMED_RUNS) > affordable * rounds) {
            if (sizes[i] == UNSET)
                tell("leaving out the loop's own %.0f items, which would take long; to test them, "
                     "give --items %.0f",
                     items, items);
            continue;
        }
        list->values[list->count++] = sizes[i];
        all_items += items;
    }
    request->effort.runs =
        rounds * (int)fmax(fmin(affordable / all_items - (double)UNTIMED_RUNS, RUNS_PER_ROUND), 1);
    return status;
}

/* A race need not spoil an answer every time, so a source also runs under ThreadSanitizer, at the
 * largest size that was tested. */
static int report_races(const struct results *results, const struct request *request)
{
    const struct bench_case *largest = &results->records->asked;
    for (int i = 0; i < results->count; i++)
        if (case_get(&results->records[i].asked, &items_axis) > case_get(largest, &items_axis))
            largest = &results->records[i].asked;
    if (!loop_is_source(largest->workload_name))
        return 0;
    const struct race_check races = loop_source_check_races(
        largest, case_get(largest, &items_axis),
        loop_cflags(request_options(request, &loop_options)), request->effort.timeout);
    g_autofree char *text = text_format("ThreadSanitizer: %s%s",
                                        races.result == RACES_FOUND  ? "FAILED. "
                                        : races.result == RACES_NONE ? "passed"
                                                                     : "no verdict: ",
                                        races.text);
    put_wrapped(stdout, text, 0, 0);
    return races.result == RACES_FOUND ? EXIT_BAD_ANSWER : EXIT_GOOD;
}

/* Runs a user's loop as the benchmark would, but divides its items in many ways: with fewer items
 * than workers, with ranges of uneven length, and under each schedule. */
static int verify_workload(struct request *request, const struct verification *settings)
{
    static const struct int_list threads = {2, {UNSET, 3}},
                                 schedules = {3,
                                              {SCHEDULE_STATIC, SCHEDULE_DYNAMIC, SCHEDULE_GUIDED}};
    struct experiment experiment = {
        .trials = 1, .seed = settings->seed, .results.schema = &bench_schema};
    request->runs_given = request->timeout_given = request->quiet = true;
    int status = size_by_time(request, settings->rounds);
    *request_list(request, &threads_axis) =
        settings->threads ? (struct int_list){1, {settings->threads}} : threads;
    *request_list(request, &schedule_axis) = schedules;
    status = status ? status : request_add_cases(request, &experiment);
    if (!status && !(status = experiment_run(&experiment))) {
        for (int slot = -1; slot < MAX_LIST; slot++)
            report_workload(&experiment.results, slot);
        status = experiment_status(&experiment, false);
        status = status ? status : report_races(&experiment.results, request);
    }
    experiment_free(&experiment);
    return status;
}

/* Runs the conformance suite on each strategy in `list`, in a process of its own. */
static int verify_strategies(const char *list, const struct verification *settings, double timeout)
{
    struct strategy_list strategies = {0};
    int status = strategy_list_parse(&strategies, list);
    if (status)
        return status;
    struct verification *verification = shared_alloc(sizeof *verification);
    struct child_result result = {.end = CHILD_EXITED};
    for (int i = 0; i < strategies.count && result.end != CHILD_INTERRUPTED; i++) {
        *verification = *settings;
        verification->strategy = strategies.of[i].name;
        result = child_run(&(struct child){.main = run_suite,
                                           .argument = verification,
                                           .progress = &verification->suite.runs,
                                           .hang_timeout_s = timeout});
        status = worse_status(status, report_strategy(verification, result));
    }
    shared_free(verification, sizeof *verification);
    return status;
}

int verify_command(int argc, char **argv)
{
    struct verification settings = {.rounds = 1, .seed = 1};
    struct request request = request_new(&bench_schema);
    request.workloads = NULL;
    request.effort.timeout = 10;
    struct command_line line = {
        .usage = "% verify [LOOP] [options]",
        .about =
            "Runs the conformance suite: check, repair, batches and solve at several sizes, with "
            "every\nanswer judged by a plain reference. Each strategy runs in a process of its "
            "own.\nGiven your loop, runs that under each strategy, cut in many ways, and "
            "verifies each run.\nA source also runs under ThreadSanitizer.",
        .examples = "  % verify --strategy=./mine.so\n  % verify --strategy=pool --rounds 100\n"
                    "  % verify mine.c\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"strategy", "LIST", "names, paths of plug-ins, or all (the default)",
         .text = &request.strategies},
        {"workload", "./LOOP", "test this loop under those strategies", .text = &request.workloads},
        {"threads", "T", "only this many (default: several numbers)", .integer = &settings.threads,
         .least = 1, .most = MAX_THREADS},
        {"rounds", "R", "run R times as many grids (default 1)", .integer = &settings.rounds,
         .least = 1, .most = 1000000},
        {"seed", "S", "for the grids (default 1)", .large = &settings.seed},
        {"timeout", "SECONDS", "a run that takes longer has hung (default 10; 0 for none)",
         .real = &request.effort.timeout, .most = MAX_SECONDS},
        {0},
    };
    options_add(&line, table);
    request_add_axis_option(&request, &line, &items_axis);
    request_add_workload_options(&request, &line, &loop_options);
    int status = options_parse_with_loop(&line, argc, argv, &request);
    if (status == OPTIONS_PARSED)
        status = request.workloads
                     ? verify_workload(&request, &settings)
                     : verify_strategies(request.strategies, &settings, request.effort.timeout);
    request_free(&request);
    return status;
}
