#include "harness/analyse/compare.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/bench/bench.h"
#include "harness/experiment/paired_builds.h"
#include "harness/experiment/request.h"
#include "harness/experiment/warnings.h"
#include "harness/results/context.h"
#include "harness/results/store.h"
#include "support/program.h"
#include "workloads/registry.h"
#include "workloads/sudoku/grid_cases.h"

enum { DEFAULT_THRESHOLD = 10, DEFAULT_DRIFT = 60, MOST_ROUNDS = 1000000 };

static void tell_differences(const struct results sides[2])
{
    if (!sides[OLD].context || !sides[NEW].context) {
        tell("warning: a side has no .json beside it, so the machines cannot be compared");
        return;
    }
    json_t *both = json_pack("[OO]", sides[OLD].context, sides[NEW].context);
    char *old = context_difference(sides[OLD].context, both),
         *new = context_difference(sides[NEW].context, both);
    if (!context_same_machine(sides[OLD].context, sides[NEW].context))
        tell("warning: the machines differ, so a ratio says little of the code. Old: %s. New: %s. "
             "Measure both on one machine.",
             old, new);
    else if (*old)
        tell("the builds differ. Old: %s. New: %s.", old, new);
    free(old);
    free(new);
    json_decref(both);
}

static bool has_warning(const struct results *side, const json_t *warning)
{
    const json_t *warnings = json_object_get(side->context, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (json_equal(json_array_get(warnings, i), warning))
            return true;
    return false;
}

/* Prints the warnings that either side stored, each only once. The one about too few trials is left
 * out, since the comparison says that itself. */
static void repeat_warnings(const struct results sides[2])
{
    for (int side = OLD; side <= NEW; side++) {
        const json_t *warnings = json_object_get(sides[side].context, "warnings");
        for (size_t i = 0; i < json_array_size(warnings); i++) {
            const char *text = json_string_value(json_array_get(warnings, i));
            bool of_both = has_warning(&sides[!side], json_array_get(warnings, i));
            if (text && !strstr(text, TOO_FEW_TRIALS) && !(of_both && side == NEW))
                tell("warning, of %s: %s",
                     of_both       ? "both sides"
                     : side == OLD ? "the old side"
                                   : "the new side",
                     text);
        }
    }
}

/* Copies to `kept` the arguments that are not among the options `own`, all of which take a value.
 * Returns how many it kept. */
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

static bool is_loop(const char *path)
{
    size_t length = strlen(path);
    return length > 3 && strcmp(path + length - 3, ".so") == 0;
}

/* Two loops are measured as two builds are: by two copies of this program, which get the same
 * options but for --workload. */
static int measure_loops(struct paired_builds *pair, const struct request *request, char **paths)
{
    char **options[2];
    for (int side = OLD; side <= NEW; side++) {
        struct other_build *build = &pair->builds[side];
        int count = 0;
        options[side] = must_alloc((size_t)build->option_count + 4, sizeof(char *));
        /* A later option overrides an earlier one, so these two are only defaults. */
        options[side][count++] = must_format("--strategy=seq,omp");
        options[side][count++] = must_format("--slice=%s", request->runs_given ? "0" : "0.05");
        for (int i = 0; i < build->option_count; i++)
            if (build->options[i] != paths[OLD] && build->options[i] != paths[NEW])
                options[side][count++] = must_format("%s", build->options[i]);
        options[side][count++] =
            must_format("--workload=%s%s", strchr(paths[side], '/') ? "" : "./", paths[side]);
        *build = (struct other_build){.program = "/proc/self/exe",
                                      .name = paths[side],
                                      .options = options[side],
                                      .option_count = count};
    }
    pair->same_workload = true;
    int status = paired_builds_run(pair);
    for (int side = OLD; side <= NEW; side++) {
        for (char **option = options[side]; *option; option++)
            free(*option);
        free(options[side]);
    }
    return status;
}

/* Loads the two files, or measures the two builds. */
static int gather(struct paired_builds *pair, const char *input, int files, char **paths)
{
    const char *old_bench = pair->builds[OLD].program;
    if (old_bench ? files != 0 : files != 2 || pair->builds[OLD].option_count > 2)
        return fail(EXIT_USAGE,
                    "compare takes two CSV files, two loops, or --against OLD_BENCH with the "
                    "options to measure; see --help");
    if (!old_bench)
        return store_load(&pair->results[OLD], paths[0]) ||
                       store_load(&pair->results[NEW], paths[1])
                   ? EXIT_USAGE
                   : 0;
    if (access(old_bench, X_OK) != 0)
        return fail(EXIT_USAGE, "cannot run %s: %s", old_bench, strerror(errno));
    if (input && strcmp(input, "-") == 0)
        return fail(EXIT_USAGE, "with --against both builds read --input, so it must be a file");
    return paired_builds_run(pair);
}

int compare_command(int argc, char **argv)
{
    struct judging how = {.threshold = DEFAULT_THRESHOLD, .drift = DEFAULT_DRIFT};
    struct paired_builds pair = {.builds[NEW] = {.program = "/proc/self/exe", .name = "this build"},
                                 .is_clear = comparison_is_clear,
                                 .context = &how,
                                 .seed = fresh_seed(),
                                 .results = {{.schema = &bench_schema}, {.schema = &bench_schema}}};
    struct request request = request_new(&bench_schema);
    int style = TABLE_TEXT;
    struct command_line line = {
        .usage = "% compare ./OLD.so ./NEW.so [options]\n       % compare --against OLD_BENCH "
                 "[options]\n"
                 "       % compare OLD.csv NEW.csv",
        .about = "Gives each case's ratio of new to old time, and exits with 1 if any is slower by "
                 "more than\nthe threshold, with confidence. Two loops or two builds are measured "
                 "in turns, which can see "
                 "a\nsmall change. For two loops, it exits with 3 if it is still unsure when its "
                 "budget ends.",
        .examples = "  % compare ./old.so ./new.so --threshold 5\n"
                    "  % compare before.csv after.csv\n"
                    "  % compare --against ../old/bench --strategy=pool --workload=empty\n",
    };
    const struct option own[] = {
        {.help = "Options:"},
        {"threshold", "PERCENT", "the change that matters (default 10)", .real = &how.threshold,
         .most = 1000000},
        {"drift", "PERCENT", "how far two files may differ by chance (default 60)",
         .real = &how.drift, .most = 1000000},
        {"format", NULL, "of the table", .integer = &style, .choices = table_style_names},
        {"against", "OLD_BENCH", "measure that build and this one in turns",
         .text = &pair.builds[OLD].program},
        {.help = "With two loops (by default under seq and omp), or with --against:"},
        {"trials", "T", "just this many rounds (default: until each verdict is clear)",
         .integer = &pair.rounds, .least = 1, .most = MOST_ROUNDS},
        {"seed", "S", "for the inputs and the order of the builds", .large = &pair.seed},
        {0},
    };
    options_add(&line, own);
    request_add_common_options(&request, &line);
    request_add_other_options(&request, &line);
    char **options = must_alloc((size_t)argc, sizeof *options);
    pair.builds[OLD].options = pair.builds[NEW].options = options;
    pair.builds[OLD].option_count = pair.builds[NEW].option_count =
        keep_other_options(argc, argv, own, options);
    int status = options_parse(&line, &argc, argv);
    pair.builds[OLD].name = pair.builds[OLD].program;
    pair.runs = request.effort.runs;
    pair.budget = request.budget_given ? request.effort.budget : NAN;
    how.is_strict = status == OPTIONS_PARSED && !pair.builds[OLD].program && argc == 2 &&
                    is_loop(argv[OLD]) && is_loop(argv[NEW]);
    how.paired = how.is_strict || pair.builds[OLD].program;
    const char *input = grid_options_path(request_options(&request, &grid_options));
    if (status == OPTIONS_PARSED && !(status = how.is_strict ? measure_loops(&pair, &request, argv)
                                                             : gather(&pair, input, argc, argv))) {
        /* This is known only now, since measuring fixes the rounds if the old build takes no turns.
         */
        how.repeated_looks = how.paired && !pair.rounds;
        if (!how.is_strict)
            tell_differences(pair.results);
        repeat_warnings(pair.results);
        status =
            comparison_print(&pair.results[OLD], &pair.results[NEW], how, (enum table_style)style);
    }
    results_free(&pair.results[OLD]);
    results_free(&pair.results[NEW]);
    free(options);
    request_free(&request);
    return status;
}
