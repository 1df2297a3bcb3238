/* `bench plot` draws the figures of a folder of results, and writes the report. */
#include <stdlib.h>

#include "commands/bench/bench.h"
#include "commands/bench/invocation.h"
#include "harness/experiment/suite.h"
#include "harness/plot/catalogue.h"
#include "harness/plot/figures.h"
#include "harness/plot/page.h"
#include "harness/plot/report_folder.h"
#include "harness/results/context.h"
#include "strategies/registry.h"
#include "support/atomic_file.h"
#include "support/program.h"
#include "workloads/registry.h"

struct settings {
    const char *from, *to, *scripts;
    const char *strategies;       /* the value of --strategy; NULL means every strategy */
    struct strategy_list *chosen; /* that list after parsing, or NULL */
    bool measure, across;
    int trials;
};

static bool is_measured(const void *catalogue, const struct results *cases)
{
    return catalogue_has_together(catalogue, cases);
}

/* Measures the parts of the quick suite that the folder lacks for this build, which `here`
 * describes. It sets `*interrupted` if the user stopped the measurement. */
static int measure_missing(const struct settings *settings, json_t *here, bool *interrupted)
{
    struct invocation invocation = invocation_new("plot --measure", settings->trials, 0, NULL);
    struct experiment *experiment = &invocation.experiment;
    g_autoptr(GArray) known = catalogues_load(
        &bench_schema,
        &(struct catalogue_choice){.folder = settings->from, .build = here, .quiet = true});
    invocation.folder = settings->from;
    const struct suite_choice choice = {.suite = SUITE_QUICK,
                                        .strategies =
                                            settings->strategies ? settings->strategies : "all",
                                        .is_measured = is_measured,
                                        .context = known->data};
    int status = suite_add(experiment, &choice);
    if (!status && experiment->results.count &&
        !(status = invocation_begin(&invocation, "quick"))) {
        tell("measuring the %d cases of the quick suite that are missing",
             experiment->results.count);
        status = experiment_run(experiment);
        status = status ? status : invocation_save(&invocation);
        invocation_tell(&invocation);
        status = status ? status : experiment_status(experiment, true);
    }
    *interrupted = experiment->interrupted;
    invocation_free(&invocation);
    return status;
}

/* Returns whether the strategy was measured on a built-in workload. A timeline shows Sudoku, which
 * has no place in the report of a user's loop. */
static bool has_strategy(const struct results *catalogue, const char *name)
{
    for (int i = 0; i < catalogue->count; i++)
        if (!catalogue->records[i].asked.workload->is_user_loop &&
            strcmp(catalogue->records[i].asked.strategy, name) == 0)
            return true;
    return false;
}

/* Draws a timeline of each built-in strategy that the catalogue has. Result files hold no traces,
 * so this runs and traces each strategy now. */
static void draw_timelines(struct plotter *plotter, const struct results *catalogue)
{
    const struct sweep *sweep = bench_schema.sweeps;
    while (!sweep->timelines)
        sweep++;
    for (int i = 0; strategy_registry[i] && !plotter->status; i++) {
        const char *name = strategy_registry[i]->strategy.name;
        if (!strategy_is_built(strategy_registry[i]) || !has_strategy(catalogue, name))
            continue;
        struct live_trial trial = {0};
        plotter->status = trace_strategy(&bench_schema, sweep, name, &trial);
        if (!plotter->status && trial.report->finished)
            timeline_draw(plotter, sweep, trial.report);
        else if (!plotter->status)
            tell("no timeline of %s: %s", name, trial.report->fault);
        trial_free(&trial);
    }
}

/* Draws the figures of one build. */
static void draw_build(struct plotter *plotter, const struct results *catalogue, const json_t *here)
{
    plotter->context = catalogue->context;
    figures_draw(plotter, catalogue);
    if (context_same_build(catalogue->context, here))
        draw_timelines(plotter, catalogue);
    else
        tell("no timelines: they are traced afresh, and these results are another build's");
    gnuplot_finish(plotter);
}

/* Replaces the figures and the report in the output folder, and says what it drew. */
static int draw(const struct settings *settings, const char *scripts, const GArray *catalogues,
                const json_t *here)
{
    interrupts_hold(); /* An interrupt must not leave the draft behind. */
    g_autofree char *draft = NULL;
    int status = report_folder_draft(settings->to, &draft), cases = 0;
    if (status)
        return status;
    g_autofree char *page = g_build_filename(draft, REPORT_PAGE, NULL);
    g_autoptr(GArray) drawn = g_array_new(false, false, sizeof(struct placed_figure));
    struct plotter plotter = {.scripts = scripts, .folder = draft, .drawn = drawn};
    if (catalogues->len == 1)
        draw_build(&plotter, (void *)catalogues->data, here);
    if ((status = plotter.status ? plotter.status : page_write(page, catalogues, &plotter)))
        remove_folder(draft);
    if (status || (status = report_folder_publish(settings->to, draft)))
        return status;
    for (unsigned i = 0; i < catalogues->len; i++)
        cases += g_array_index(catalogues, struct results, i).count;
    g_autofree char *summary = text_format(
        "Drew %u figure%s of %d case%s, as SVG and PNG. The report is %s/%s", drawn->len,
        plural(drawn->len), cases, plural(cases), settings->to, REPORT_PAGE);
    puts(summary);
    return 0;
}

static int plot(const struct settings *settings, const char *scripts)
{
    /* This describes the running program, and the plug-ins that --strategy names as they are now.
     */
    json_auto_t *here = context_capture(&bench_schema);
    for (int i = 0; settings->chosen && i < settings->chosen->count; i++)
        context_add_plugin(here, settings->chosen->of[i].name, settings->chosen->of[i].name);
    bool interrupted = false;
    int status = settings->measure ? measure_missing(settings, here, &interrupted) : 0;
    const struct catalogue_choice choice = {.folder = settings->from,
                                            .every_build = settings->across,
                                            .build = settings->measure ? here : NULL,
                                            .strategies = settings->chosen};
    g_autoptr(GArray) catalogues = catalogues_load(&bench_schema, &choice);
    if (catalogues->len && !interrupted)
        return worse_status(status, draw(settings, scripts, catalogues, here));
    return status ? status
                  : fail(EXIT_USAGE, "%s holds no results%s; measure first, or add --measure",
                         settings->from, settings->chosen ? " of those strategies" : "");
}

int plot_command(int argc, char **argv)
{
    struct settings settings = {
        .from = RESULTS_FOLDER, .to = "plots", .trials = suite_trials(SUITE_QUICK)};
    struct command_line line = {
        .usage = "% plot [options]",
        .about = "Draws the results with gnuplot, and writes the report, index.html. It uses one "
                 "build on one\nmachine: the newest, or with --measure this one.",
        .examples = "  % plot --measure --strategy=course\n  % plot --across --from class-results\n"
                    "  % plot --from results/reference --to reference-plots\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"strategy", "LIST", "only these: names, groups, or paths of plug-ins",
         .text = &settings.strategies},
        {"measure", NULL, "first measure what is missing of the quick suite",
         .flag = &settings.measure},
        {"trials", "T", "for that (default 9)", .integer = &settings.trials, .least = 1,
         .most = MOST_TRIALS},
        {"across", NULL, "set all the builds and machines side by side", .flag = &settings.across},
        {"from", "FOLDER", "of the results (default results)", .text = &settings.from},
        {"to", "FOLDER", "for the figures (default plots)", .text = &settings.to},
        {"scripts", "FOLDER", "of gnuplot scripts to use in place of the program's own",
         .text = &settings.scripts},
        {0},
    };
    options_add(&line, table);
    int status = options_parse_all(&line, argc, argv);
    if (status != OPTIONS_PARSED)
        return status;
    struct strategy_list chosen = {.only_names = !settings.measure};
    settings.chosen = settings.strategies ? &chosen : NULL;
    if (settings.strategies && (status = strategy_list_parse(&chosen, settings.strategies)))
        return status;
    if ((status = report_folder_check(settings.to)))
        return status;
    g_autofree char *scripts = settings.scripts ? realpath(settings.scripts, NULL) : find_scripts();
    if (!scripts)
        return fail(EXIT_USAGE,
                    "cannot find the gnuplot scripts; name their folder with --scripts");
    return plot(&settings, scripts);
}
