/* `bench compare` tells whether a change made anything slower. It takes two result files, or
 * measures two loops or two builds in turns. */
#include "harness/analyse/compare.h"

#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "commands/bench/bench.h"
#include "commands/bench/invocation.h"
#include "commands/bench/loop_argument.h"
#include "harness/analyse/paired.h"
#include "harness/experiment/other_build.h"
#include "harness/experiment/warnings.h"
#include "harness/results/context.h"
#include "support/program.h"
#include "workloads/registry.h"
#include "workloads/sudoku/grid_cases.h"
#include "workloads/user_loop.h"

enum { DEFAULT_THRESHOLD = 10, DEFAULT_DRIFT = 60 };

struct settings {
    struct judging how;
    int style; /* an enum table_style */
    bool outputs_may_differ;
    struct request request;
    struct experiment experiment;
    struct other_build old_build;
    GPtrArray *benchmark_options; /* the arguments that are not compare's own */
};

static void tell_differences(const json_t *old, const json_t *new)
{
    if (!old || !new) {
        tell("warning: a side has no .json beside it, so the machines cannot be compared");
        return;
    }
    json_auto_t *both = json_pack("[OO]", old, new);
    g_autofree char *of_old = context_difference(old, both),
                    *of_new = context_difference(new, both);
    if (!context_same_machine(old, new))
        tell("warning: the machines differ, so a ratio says little of the code. Old: %s. New: %s. "
             "Measure both on one machine.",
             of_old, of_new);
    else if (*of_old)
        tell("the builds differ. Old: %s. New: %s.", of_old, of_new);
}

/* Prints the warnings of either side, each only once. The one about too few trials is left out,
 * since the comparison says that itself. */
static void tell_warnings(const json_t *of_old, const json_t *of_new)
{
    json_auto_t *sides = json_object(); /* names the side that has each warning */
    const json_t *const lists[] = {of_old, of_new};
    for (size_t side = 0; side < G_N_ELEMENTS(lists); side++) {
        for (size_t i = 0; i < json_array_size(lists[side]); i++) {
            const char *text = json_string_value(json_array_get(lists[side], i));
            if (text && !strstr(text, TOO_FEW_TRIALS))
                json_object_set_new(sides, text,
                                    json_string(json_object_get(sides, text) ? "both sides"
                                                : side                       ? "the new side"
                                                                             : "the old side"));
        }
    }
    for (void *at = json_object_iter(sides); at; at = json_object_iter_next(sides, at))
        tell("warning, of %s: %s", json_string_value(json_object_iter_value(at)),
             json_object_iter_key(at));
}

static int compare_files(const struct settings *settings, char **paths)
{
    struct comparison sides = {.old.schema = &bench_schema, .new.schema = &bench_schema};
    int status = store_load(&sides.old, paths[0]);
    if (!status && !(status = store_load(&sides.new, paths[1]))) {
        tell_differences(sides.old.context, sides.new.context);
        tell_warnings(json_object_get(sides.old.context, "warnings"),
                      json_object_get(sides.new.context, "warnings"));
        sides.old_of = results_match(&sides.new, &sides.old);
        status = comparison_print(&sides, settings->how, (enum table_style)settings->style);
    }
    g_free(sides.old_of);
    results_free(&sides.old);
    results_free(&sides.new);
    return status;
}

/* Marks each new case as wrong whose loop gives other outputs than the old loop does. */
static int check_outputs(struct experiment *experiment, int new_count, const int *old_of)
{
    struct record *records = experiment->results.records;
    int status = 0;
    for (int i = 0; i < new_count && !status; i++) {
        bool differ = false;
        if (old_of[i] >= 0 && results_first_of_work(&experiment->results, i) == i)
            status = loops_compare_outputs(&records[new_count + old_of[i]].asked, &records[i].asked,
                                           experiment->seed, experiment->plans[i].effort.timeout,
                                           &differ);
        for (int j = i; j < new_count && differ && !status; j++)
            if (case_same_work(&records[j].asked, &records[i].asked))
                record_mark(&records[j], CASE_WRONG,
                            "for the same seed, its output differs from the old loop's; if that is "
                            "meant, give --outputs-may-differ");
    }
    return status;
}

/* Measures the experiment, whose last cases are those of `old`, and prints the comparison. */
static int measure_and_print(struct settings *settings, const struct results *old)
{
    struct experiment *experiment = &settings->experiment;
    const struct request *request = &settings->request;
    g_autofree int *old_of = paired_match(experiment, old->count);
    int new_count = experiment->results.count - old->count, status = 0;
    if (!settings->old_build.program && !settings->outputs_may_differ &&
        (status = check_outputs(experiment, new_count, old_of)))
        return status;
    json_auto_t *here = context_capture(&bench_schema);
    struct load before = load_read(), load = {0};
    status = paired_measure(
        experiment,
        (struct stopping_rule){.how = settings->how,
                               .budget = request->budget_given ? request->effort.budget : NAN});
    other_build_end(&settings->old_build);
    if (status)
        return status;
    load_add_since(before, &load);

    const json_t *const contexts[] = {old->context ? old->context : here, here};
    json_auto_t *warnings = json_pack("[[][]]");
    for (size_t side = 0; side < G_N_ELEMENTS(contexts); side++) {
        warn_of_build(json_array_get(warnings, side), contexts[side]);
        warn_of_load(json_array_get(warnings, side), load, here);
    }
    tell_differences(contexts[0], contexts[1]);
    tell_warnings(json_array_get(warnings, 0), json_array_get(warnings, 1));
    struct record *records = experiment->results.records;
    const struct comparison sides = {.old = {.records = records + new_count, .count = old->count},
                                     .new = {.records = records, .count = new_count},
                                     .old_of = old_of};
    return comparison_print(&sides, settings->how, (enum table_style)settings->style);
}

static int add_loop(struct request *request, const char *path, struct experiment *experiment)
{
    int status = request_set_loop(request, path);
    status = status ? status : request_add_cases(request, experiment);
    request->quiet = true; /* The other loop would get the same notes. */
    return status;
}

static int compare_loops(struct settings *settings, char **paths)
{
    /* The old cases are listed apart, or a loop that is named twice would be measured only once. */
    struct experiment old = {.results.schema = &bench_schema};
    int status = add_loop(&settings->request, paths[0], &old);
    status = status ? status : add_loop(&settings->request, paths[1], &settings->experiment);
    for (int i = 0; i < old.results.count; i++)
        experiment_add(&settings->experiment, &old.results.records[i].asked, i, &old.plans[i]);
    status = status ? status : measure_and_print(settings, &old.results);
    experiment_free(&old);
    return status;
}

static int compare_builds(struct settings *settings)
{
    struct experiment *experiment = &settings->experiment;
    struct request *request = &settings->request;
    const char *input = grid_options_path(request_options(request, &grid_options));
    if (access(settings->old_build.program, X_OK) != 0)
        return fail(EXIT_USAGE, "cannot run %s: %s", settings->old_build.program, strerror(errno));
    if (input && strcmp(input, "-") == 0)
        return fail(EXIT_USAGE, "with --against both builds read --input, so it must be a file");
    int status = request_add_cases(request, experiment);
    if (status)
        return status;

    GPtrArray *options = settings->benchmark_options;
    g_ptr_array_add(options, g_strdup_printf("--trials=%d", experiment->trials));
    g_ptr_array_add(options, g_strdup_printf("--n=%d", request->effort.runs));
    g_ptr_array_add(options, g_strdup_printf("--seed=%" PRIu64, experiment->seed));
    g_ptr_array_add(options, NULL);
    struct results old = {.schema = &bench_schema};
    interrupts_hold();
    status = other_build_serve(&settings->old_build, (const char *const *)options->pdata, &old);
    for (int i = 0; i < old.count; i++) {
        const struct plan plan = {.effort.runs = request->effort.runs,
                                  .served = {.build = &settings->old_build, .index = i}};
        experiment_add(experiment, &old.records[i].asked, i, &plan);
        experiment->results.records[experiment->results.count - 1].workers = old.records[i].workers;
    }
    status = status ? status : measure_and_print(settings, &old);
    other_build_end(&settings->old_build);
    results_free(&old);
    return status;
}

static int compare(struct settings *settings, int count, char **paths)
{
    struct request *request = &settings->request;
    bool are_builds = settings->old_build.program;
    bool are_loops = count == 2 && is_loop_file(paths[0]) && is_loop_file(paths[1]);
    if (are_builds ? count != 0
                   : count != 2 || (!are_loops && settings->benchmark_options->len > 2))
        return fail(EXIT_USAGE,
                    "compare takes two CSV files, two loops, or --against OLD_BENCH with the "
                    "options to measure; see --help");
    if (!are_builds && !are_loops)
        return compare_files(settings, paths);

    settings->how.paired = true;
    settings->how.is_strict = are_loops;
    settings->how.repeated_looks = settings->experiment.trials == 0;
    if (settings->how.repeated_looks)
        settings->experiment.trials = DEFAULT_TRIALS;
    if (!request->strategies)
        request->strategies = are_loops ? "seq,omp" : "all";
    /* A loop's trials end by the clock, so that a slow one takes no longer than a quick one. */
    if (are_loops && !request->runs_given && request->effort.slice == 0)
        request->effort.slice = 0.05;
    request->effort.runs = MAX(request->effort.runs, settings->experiment.trials);
    request->runs_given = true;
    return are_loops ? compare_loops(settings, paths) : compare_builds(settings);
}

/* Returns copies of the arguments that are not among the options `own`. */
static GPtrArray *other_arguments(int argc, char **argv, const struct option *own)
{
    GPtrArray *others = g_ptr_array_new_with_free_func(g_free);
    for (int i = 1; i < argc; i++) {
        g_autofree char *name = g_strndup(argv[i], strcspn(argv[i], "="));
        const struct option *option = own;
        while (option->help &&
               !(option->name && strcmp(name, phrase("--%s", option->name).text) == 0))
            option++;
        if (!option->help)
            g_ptr_array_add(others, g_strdup(argv[i]));
        else if (!option->flag && !strchr(argv[i], '='))
            i++;
    }
    return others;
}

int compare_command(int argc, char **argv)
{
    struct settings settings = {
        .how = {.threshold = DEFAULT_THRESHOLD, .drift = DEFAULT_DRIFT},
        .request = request_new(&bench_schema),
        .experiment = {.seed = fresh_seed(), .results.schema = &bench_schema}};
    settings.request.strategies = NULL;
    struct command_line line = {
        .usage = "% compare OLD_LOOP NEW_LOOP [options]\n       % compare --against OLD_BENCH "
                 "[options]\n"
                 "       % compare OLD.csv NEW.csv",
        .about = "Gives each case's ratio of new to old time, and exits with 1 if any is slower by "
                 "more than\nthe threshold, with confidence. Two loops or two builds are measured "
                 "in turns, which can see "
                 "a\nsmall change. For two loops, it exits with 3 if it is still unsure when its "
                 "budget ends.",
        .examples = "  % compare old.c new.c --threshold 5\n"
                    "  % compare before.csv after.csv\n"
                    "  % compare --against ../old/bench --strategy=pool --workload=empty\n",
    };
    const struct option own[] = {
        {.help = "Options:"},
        {"threshold", "PERCENT", "the change that matters (default 10)",
         .real = &settings.how.threshold, .most = 1000000},
        {"drift", "PERCENT", "how far two files may differ by chance (default 60)",
         .real = &settings.how.drift, .most = 1000000},
        {"format", NULL, "of the table", .integer = &settings.style, .choices = table_style_names},
        {"against", "OLD_BENCH", "measure that build and this one in turns",
         .text = &settings.old_build.program},
        {.help = "With two loops (by default under seq and omp), or with --against:"},
        {"trials", "T", "just this many rounds (default: until each verdict is clear)",
         .integer = &settings.experiment.trials, .least = 1, .most = MOST_TRIALS},
        {"seed", "S", "for the inputs and the order of the builds",
         .large = &settings.experiment.seed},
        {"outputs-may-differ", NULL, "compare two loops even if they give different outputs",
         .flag = &settings.outputs_may_differ},
        {0},
    };
    options_add(&line, own);
    request_add_common_options(&settings.request, &line);
    request_add_other_options(&settings.request, &line);
    settings.benchmark_options = other_arguments(argc, argv, own);

    int status = options_parse(&line, &argc, argv);
    if (status == OPTIONS_PARSED)
        status = compare(&settings, argc, argv);
    g_ptr_array_unref(settings.benchmark_options);
    experiment_free(&settings.experiment);
    request_free(&settings.request);
    return status;
}
