/* `bench explain` measures cases, and splits their time into work and three kinds of loss. */
#include "harness/analyse/explain.h"

#include <stdlib.h>
#include <string.h>

#include "commands/bench/bench.h"
#include "commands/bench/invocation.h"
#include "harness/plot/figures.h"
#include "harness/results/store.h"
#include "support/program.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/sudoku/grid_cases.h"

enum { TRIALS = 9 };

/* Draws NAME.explain.svg and NAME.explain.png. The table and the CSV file hold the same figures, so
 * a failure here is reported but does not change the exit status. */
static void draw(struct invocation *invocation)
{
    const struct results *results = &invocation->experiment.results;
    g_autofree char *svg = store_path(invocation->path, FILE_EXPLAIN_SVG),
                    *scripts = find_scripts();
    if (!scripts) {
        tell("no figure: the gnuplot scripts are not beside this program");
        return;
    }
    g_autofree char *relative = g_path_get_dirname(svg), *name = g_path_get_basename(svg);
    g_autofree char *folder = realpath(relative, NULL);
    *strrchr(name, '.') = '\0';
    g_autoptr(GArray) drawn = g_array_new(false, false, sizeof(struct placed_figure));
    struct plotter plotter = {
        .scripts = scripts, .folder = folder, .context = results->context, .drawn = drawn};
    if (folder && shares_draw(&plotter, results, name))
        invocation_tell_path(invocation, "Figure: ", svg);
}

struct explained {
    const struct results *results;
    struct diagnosis *diagnoses; /* one for each record */
};

static void write_csv(FILE *out, const void *argument)
{
    const struct explained *explained = argument;
    explain_write_csv(out, explained->results, explained->diagnoses);
}

static int explain(struct invocation *invocation)
{
    struct experiment *experiment = &invocation->experiment;
    const struct results *results = &experiment->results;
    int status = invocation_begin(invocation, "explain");
    if (status || (status = experiment_run(experiment)))
        return status;
    g_autofree struct diagnosis *diagnoses = g_new0(struct diagnosis, (size_t)results->count);
    diagnose(experiment, 0, results->count, diagnoses);
    status = invocation_save(invocation);
    explain_print(stdout, results, diagnoses, (enum table_style)invocation->style);
    invocation_tell(invocation);
    status = status ? status
                    : invocation_write(invocation, FILE_EXPLAIN, "Shares: ", write_csv,
                                       &(struct explained){results, diagnoses});
    if (!status && !experiment->interrupted)
        draw(invocation);
    for (int i = 0; i < results->count; i++)
        diagnosis_free(&diagnoses[i]);
    return status ? status : experiment_status(experiment, false);
}

/* Fills in what the user left open. Trials end by the clock, so that a slow loop takes no longer to
 * explain than a quick one. One bare grid is checked too quickly to be traced, so it gets a grain.
 */
static void choose_defaults(struct request *request)
{
    enum { GRAIN_NS = 2000 };
    if (!request->runs_given && request->effort.slice == 0)
        request->effort.slice = 0.03;
    bool is_sized =
        request_list(request, &grain_axis)->count || request_list(request, &batch_axis)->count;
    if (is_sized || strcmp(request->workloads, check_workload.name) != 0)
        return;
    *request_list(request, &grain_axis) = (struct int_list){.count = 1, .values = {GRAIN_NS}};
    tell("using --grain %d, since a run with no added work is too short to trace", GRAIN_NS);
}

int explain_command(int argc, char **argv)
{
    struct invocation invocation = invocation_new("explain", TRIALS, argc, argv);
    struct request request = request_new(&bench_schema);
    request.adds_baseline = request.explained = true;
    invocation.choose_defaults = choose_defaults;
    struct command_line line = {
        .usage = "% explain [options]",
        .about =
            "Splits the CPUs' time in each case into work, contention, imbalance and dispatch.\n"
            "It then runs a slow or wrong loop again with one thing changed, to name the cause\n"
            "and its cure. It takes the options of a benchmark, and measures seq too.",
        .examples = "  % explain --strategy=course --grain 10000\n"
                    "  % explain --strategy=pool --workload=empty --grain 10000 --skew=ramp\n"
                    "  % explain --strategy=omp --workload=./mine.so\n",
    };
    int status = invocation_parse_benchmark(&invocation, &request, &line, argc, argv);
    if (status == OPTIONS_PARSED)
        status = explain(&invocation);
    request_free(&request);
    invocation_free(&invocation);
    return status;
}
