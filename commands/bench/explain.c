/* `bench explain` measures cases, and splits their time into work and three kinds of loss. */
#include "harness/analyse/explain.h"

#include <stdlib.h>
#include <string.h>

#include "commands/bench/bench.h"
#include "commands/bench/invocation.h"
#include "harness/base/program.h"
#include "harness/plot/figures.h"
#include "harness/results/context.h"
#include "harness/results/store.h"
#include "workloads/registry.h"

/* Draws NAME.explain.svg and NAME.explain.png. The table and the CSV file hold the same figures, so
 * a failure here is reported but does not change the exit status. */
static void draw(struct invocation *invocation)
{
    const struct results *results = &invocation->experiment.results;
    char *csv = store_path(invocation->path, FILE_EXPLAIN), *real = realpath(csv, NULL),
         *scripts = find_scripts();
    if (!scripts)
        tell("no figure: the gnuplot scripts are not beside this program");
    if (real && scripts) {
        /* Split FOLDER/NAME.explain.csv into FOLDER and NAME.explain. */
        char *name = strrchr(real, '/') + 1;
        name[-1] = *strrchr(name, '.') = '\0';
        struct plotter plotter = {
            .scripts = scripts, .folder = real, .machine = context_line(results->context)};
        shares_draw(&plotter, results, name);
        memcpy(strrchr(csv, '.'), ".svg", sizeof ".svg");
        if (plotter.count)
            invocation_tell_path(invocation, "Figure: ", csv);
        plotter_free(&plotter);
    }
    free(scripts);
    free(real);
    free(csv);
}

static void write_csv(FILE *out, const void *results)
{
    explain_write_csv(out, results);
}

static int explain(struct invocation *invocation)
{
    struct experiment *experiment = &invocation->experiment;
    int status = invocation_begin(invocation, "explain");
    if (status || (status = experiment_run(experiment)))
        return status;
    status = invocation_save(invocation);
    explain_print(stdout, &experiment->results, (enum table_style)invocation->style);
    invocation_tell(invocation);
    status = status ? status
                    : invocation_write(invocation, FILE_EXPLAIN, "Shares: ", write_csv,
                                       &experiment->results);
    if (!status && !experiment->interrupted)
        draw(invocation);
    return status ? status : experiment_status(experiment, false);
}

int explain_command(int argc, char **argv)
{
    struct invocation invocation = invocation_new("explain", DEFAULT_TRIALS, argc, argv);
    struct request request = request_new(&bench_schema);
    request.adds_baseline = request.explained = true;
    struct command_line line = {
        .usage = "% explain [options]",
        .about =
            "Splits the CPUs' time in each case into work, contention, imbalance and dispatch, and "
            "says\nwhat to try. It takes the options of a benchmark, and measures seq too.",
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
