#include "harness/analyse/compare.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/bench/bench.h"
#include "harness/base/program.h"
#include "harness/measure/paired_builds.h"
#include "harness/measure/request.h"
#include "harness/results/context.h"
#include "harness/results/store.h"
#include "workloads/registry.h"
#include "workloads/sudoku/grid_cases.h"

enum { DEFAULT_THRESHOLD = 10, DEFAULT_DRIFT = 60, DEFAULT_ROUNDS = 40, MOST_ROUNDS = 1000000 };

static void warn_of_machines(const struct results sides[2])
{
    if (!sides[0].context || !sides[1].context) {
        tell("warning: a side has no .json beside it, so the machines cannot be compared");
    } else if (!context_same_machine(sides[0].context, sides[1].context)) {
        char *old = context_line(sides[0].context), *new = context_line(sides[1].context);
        tell("warning: the machines differ, in CPU, allowed CPUs or kernel, so a ratio says little "
             "of the code. Old: %s. New: %s. Measure both on one machine.",
             old, new);
        free(old);
        free(new);
    }
}

static void repeat_warnings(const char *side, const json_t *context)
{
    const json_t *warnings = json_object_get(context, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (json_is_string(json_array_get(warnings, i)))
            tell("warning, of the %s side: %s", side,
                 json_string_value(json_array_get(warnings, i)));
}

/* Keeps the arguments that are not among `own`, each of which takes a value. Returns how many. */
static int keep_other_options(int argc, char **argv, const struct option *own, char **kept)
{
    int count = 0;
    for (int i = 1; i < argc; i++) {
        struct phrase name = phrase("%.*s", (int)strcspn(argv[i], "="), argv[i]);
        bool is_own = false;
        for (const struct option *option = own; option->help; option++)
            is_own |= option->name && strcmp(name.text, phrase("--%s", option->name).text) == 0;
        if (!is_own)
            kept[count++] = argv[i];
        else if (!strchr(argv[i], '='))
            i++;
    }
    return count;
}

static int gather(struct paired_builds *builds, const char *input, int files, char **paths)
{
    if (builds->programs[0] ? files != 0 : files != 2 || builds->option_count > 2)
        return fail(EXIT_USAGE, "compare takes two CSV files, or --against OLD_BENCH with the "
                                "options to measure; see --help");
    if (!builds->programs[0])
        return store_load(&builds->results[0], paths[0]) ||
                       store_load(&builds->results[1], paths[1])
                   ? EXIT_USAGE
                   : 0;
    if (access(builds->programs[0], X_OK) != 0)
        return fail(EXIT_USAGE, "cannot run %s: %s", builds->programs[0], strerror(errno));
    if (input && strcmp(input, "-") == 0)
        return fail(EXIT_USAGE, "--against reads --input in every round, so it must be a file");
    return paired_builds_run(builds);
}

int compare_command(int argc, char **argv)
{
    struct comparison comparison = {.threshold = DEFAULT_THRESHOLD, .drift = DEFAULT_DRIFT};
    struct paired_builds builds = {
        {NULL, "/proc/self/exe"}, .rounds = DEFAULT_ROUNDS, .seed = fresh_seed()};
    struct request request = request_new(&bench_schema);
    int style = TABLE_TEXT;
    struct command_line line = {
        .usage = "% compare OLD.csv NEW.csv\n       % compare --against OLD_BENCH [options]",
        .about =
            "Gives each case's ratio of new to old time, and exits with 1 if any is slower by "
            "more than\nthe threshold, with confidence. Only --against can see a small change.",
        .examples = "  % compare before.csv after.csv\n"
                    "  % compare --against ../old/bench --strategy=pool --workload=empty\n",
    };
    const struct option own[] = {
        {.help = "Options:"},
        {"threshold", "PERCENT", "the change that matters (default 10)",
         .real = &comparison.threshold, .most = 1000000},
        {"drift", "PERCENT", "how far two files may differ by chance (default 60)",
         .real = &comparison.drift, .most = 1000000},
        {"format", NULL, "of the table", .integer = &style, .choices = table_style_names},
        {"against", "OLD_BENCH", "measure that build and this one in paired rounds",
         .text = &builds.programs[0]},
        {.help = "With --against:"},
        {"trials", "T", "the number of rounds (default 40)", .integer = &builds.rounds, .least = 1,
         .most = MOST_ROUNDS},
        {"seed", "S", "for the inputs and the order of the builds", .large = &builds.seed},
        {0},
    };
    options_add(&line, own);
    request_add_common_options(&request, &line);
    request_add_other_options(&request, &line);
    builds.options = must_alloc((size_t)argc, sizeof *builds.options);
    builds.option_count = keep_other_options(argc, argv, own, builds.options);
    int status = options_parse(&line, &argc, argv);
    builds.runs = request.effort.runs;
    builds.results[0].schema = builds.results[1].schema = &bench_schema;
    void *grids = request_options(&request, &grid_options);
    if (status == OPTIONS_GO_ON &&
        !(status = gather(&builds, grid_options_path(grids), argc, argv))) {
        warn_of_machines(builds.results);
        repeat_warnings("old", builds.results[0].context);
        repeat_warnings("new", builds.results[1].context);
        comparison.old = &builds.results[0];
        comparison.new = &builds.results[1];
        comparison.paired = builds.programs[0] != NULL;
        status = comparison_print(&comparison, (enum table_style)style);
    }
    results_free(&builds.results[0]);
    results_free(&builds.results[1]);
    free(builds.options);
    request_free(&request);
    return status;
}
