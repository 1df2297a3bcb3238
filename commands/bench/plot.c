#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "commands/bench/bench.h"
#include "commands/bench/invocation.h"
#include "harness/base/atomic_file.h"
#include "harness/base/program.h"
#include "harness/measure/suite.h"
#include "harness/measure/traced.h"
#include "harness/plot/catalogue.h"
#include "harness/plot/figures.h"
#include "harness/plot/page.h"
#include "harness/results/context.h"
#include "harness/results/store.h"
#include "strategies/registry.h"
#include "workloads/registry.h"

struct settings {
    const char *from, *to, *scripts;
    bool measure;
    int trials;
};

static int measure_missing(struct results *catalogue, const char *folder, int trials)
{
    struct invocation invocation = invocation_new("plot --measure", trials, 0, NULL);
    struct experiment *experiment = &invocation.experiment;
    invocation.folder = folder;
    int status = suite_add(experiment, SUITE_QUICK), all = experiment->results.count;
    for (int i = all; i-- > 0;)
        if (catalogue_has(catalogue, &experiment->results.records[i].asked))
            experiment_drop(experiment, i);
    if (!status && experiment->results.count &&
        !(status = invocation_begin(&invocation, "quick"))) {
        tell("measuring the %d of the quick suite's %d cases that are missing",
             experiment->results.count, all);
        if (!(status = experiment_run(experiment)) && !(status = invocation_save(&invocation))) {
            results_free(catalogue);
            catalogue_load(catalogue, folder, experiment->results.context);
        }
        invocation_tell(&invocation);
        status = status ? status : experiment_status(experiment, true);
    }
    if (experiment->interrupted)
        results_free(catalogue);
    invocation_free(&invocation);
    return status;
}

/* Traces each strategy here and now; without `measure`, only removes such figures. */
static void draw_timelines(struct plotter *plotter, const struct results *catalogue, bool measure)
{
    const struct sweep *sweep = NULL;
    while ((sweep = sweep_next(&bench_schema, sweep)) && !sweep->timelines)
        continue;
    for (int i = 0; sweep && strategy_registry[i] && !plotter->status; i++) {
        const struct strategy *strategy = &strategy_registry[i]->strategy;
        struct live_trial trial = {0};
        if (measure && strategy_is_built(strategy_registry[i]))
            plotter->status = trace_strategy(&bench_schema, sweep, strategy->name, &trial);
        const struct trial_report *report = trial.report;
        if (report && !report->finished)
            tell("no timeline of %s: %s", strategy->name, report->fault);
        timeline_draw(plotter, catalogue, sweep, strategy->name, report);
        trial_free(&trial);
    }
}

static int draw(const struct results *catalogue, struct plotter *plotter, const char *shown_folder,
                bool of_this_build)
{
    char *gallery, *page = must_format("%s/index.html", shown_folder);
    size_t length;
    plotter->gallery = open_memstream(&gallery, &length);
    if (!plotter->gallery)
        out_of_memory();
    plotter->machine = context_line(catalogue->context);
    plotter->status = atomic_file_probe(page);
    figures_draw(plotter, catalogue);
    draw_timelines(plotter, catalogue, of_this_build);
    if (!of_this_build)
        tell("no timelines: they are traced afresh, and these results are another build's");
    if (fclose(plotter->gallery) != 0 || !gallery)
        out_of_memory();
    int status = plotter->status ? plotter->status : page_write(page, catalogue, gallery);
    if (!status) {
        char safe[4096];
        escape_text(safe, sizeof safe, page);
        printf("Drew %d figure%s of %d case%s, as SVG and PNG. The report is %s\n", plotter->drawn,
               plural(plotter->drawn), catalogue->count, plural(catalogue->count), safe);
    }
    free(plotter->machine);
    free(gallery);
    free(page);
    return status;
}

static int plot(const struct settings *settings, const char *scripts)
{
    json_t *here = context_capture(&bench_schema);
    struct results catalogue = {.schema = &bench_schema};
    catalogue_load(&catalogue, settings->from, settings->measure ? here : NULL);
    int status =
        settings->measure ? measure_missing(&catalogue, settings->from, settings->trials) : 0;
    if (!status && !catalogue.count)
        status = fail(EXIT_USAGE, "%s holds no results; measure first, or add --measure",
                      settings->from);
    if (catalogue.count) {
        int drawn = make_folder(settings->to);
        char *folder = drawn ? NULL : realpath(settings->to, NULL);
        if (folder)
            drawn = draw(&catalogue, &(struct plotter){scripts, folder}, settings->to,
                         context_same_build(catalogue.context, here));
        else if (!drawn)
            drawn = fail(EXIT_UNFINISHED, "cannot write %s: %s", settings->to, strerror(errno));
        status = worse_status(status, drawn);
        free(folder);
    }
    results_free(&catalogue);
    json_decref(here);
    return status;
}

int plot_command(int argc, char **argv)
{
    struct settings settings = {
        .from = RESULTS_FOLDER, .to = "plots", .trials = suite_trials(SUITE_QUICK)};
    struct command_line line = {
        .usage = "% plot [options]",
        .about =
            "Draws the newest measurement of each case with gnuplot, and writes the report, "
            "index.html.\nIt uses one build on one machine: the newest, or with --measure this "
            "one.",
        .examples = "  % plot --measure\n  % plot --from results/reference --to reference-plots\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"measure", NULL, "first measure the cases of the quick suite that are missing",
         .flag = &settings.measure},
        {"trials", "T", "for each case that is measured (default 6)", .integer = &settings.trials,
         .least = 1, .most = MOST_TRIALS},
        {"from", "FOLDER", "of the results (default results)", .text = &settings.from},
        {"to", "FOLDER", "for the figures (default plots)", .text = &settings.to},
        {"scripts", "FOLDER", "of gnuplot scripts to use in place of the program's own",
         .text = &settings.scripts},
        {0},
    };
    options_add(&line, table);
    int status = options_parse_all(&line, argc, argv);
    if (status != OPTIONS_GO_ON)
        return status;
    char *scripts = settings.scripts ? realpath(settings.scripts, NULL) : find_scripts();
    status = scripts ? plot(&settings, scripts)
                     : fail(EXIT_USAGE,
                            "cannot find the gnuplot scripts; name their folder with --scripts");
    free(scripts);
    return status;
}
