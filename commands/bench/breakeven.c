/* The search has three steps: a coarse ladder, a measurement at each crossing that the ladder
 * suggests, and a check on either side of the result, which does not change it. */
#include <math.h>
#include <stdlib.h>

#include "commands/bench/bench.h"
#include "commands/bench/invocation.h"
#include "harness/analyse/breakeven.h"
#include "harness/base/atomic_file.h"
#include "harness/base/program.h"
#include "harness/measure/request.h"
#include "harness/measure/suite.h"
#include "harness/results/store.h"

enum { TRIALS = 9, LARGEST_BATCH = 1 << 20, LARGEST_GRAIN = 1 << 20 };

#define EFFORT "--invalid 0 --cancel=none --n 9000 --slice 0.006"

static int add_ladders(struct experiment *experiment, const char *strategies)
{
    static const char *const ladders[] = {
        "--grain 0,4,16,64,256,1024,4096,16384,65536,262144",
        "--batch 4,16,64,256,1024,4096,16384,65536,262144",
        "--gap 10000 --slice 0.04",
    };
    int status = request_add_line(experiment, strategies, EFFORT " --batch 65536 --threads %s",
                                  thread_ladder().text);
    for (size_t i = 0; i < sizeof ladders / sizeof *ladders && !status; i++)
        status = request_add_line(experiment, strategies, EFFORT " %s", ladders[i]);
    return status;
}

/* Adds the strategy beside seq, at `x` on a crossing's axis. */
static int add_point(struct experiment *experiment, const struct breakeven *breakeven,
                     enum crossing crossing, double x)
{
    const struct sweep *sweep = crossings[crossing].sweep;
    if (!isfinite(x) || round(x) < sweep->least)
        return 0;
    char *pair = must_format("seq,%s", breakeven->strategy);
    int status = request_add_line(experiment, pair, EFFORT " --%s %.0f", axes[sweep->along].option,
                                  round(x));
    free(pair);
    return status;
}

/* Measures at each threshold times each factor; where there is none, optionally further out. */
static int measure_around(struct experiment *experiment, const struct breakevens *breakevens,
                          const double *factors, int count, bool further)
{
    int status = 0;
    for (int i = 0; i < breakevens->count; i++) {
        for (enum crossing crossing = 0; crossing < CROSSING_COUNT; crossing++) {
            double at = breakevens->of[i].thresholds[crossing].at.value;
            if (isinf(at) && further)
                at = crossing == CROSSING_BATCH ? LARGEST_BATCH : LARGEST_GRAIN;
            for (int f = 0; f < count && !status; f++)
                status = add_point(experiment, &breakevens->of[i], crossing, at * factors[f]);
        }
    }
    return status ? status : experiment_run(experiment);
}

static void read_checks(const struct results *results, struct breakeven *breakeven)
{
    for (enum crossing crossing = 0; crossing < CROSSING_COUNT; crossing++) {
        struct threshold *threshold = &breakeven->thresholds[crossing];
        struct curve curve = curve_of(results, crossings[crossing].sweep, breakeven->strategy);
        for (const struct point *point = curve.points; point < curve.points + curve.count;
             point++) {
            if (point->x == round(threshold->at.value / 4))
                threshold->quarter = point->y.value;
            if (point->x == round(threshold->at.value * 4))
                threshold->fourfold = point->y.value;
        }
    }
}

static int report(struct invocation *invocation, const struct breakevens *breakevens)
{
    int status = invocation_save(invocation);
    enum table_style style = (enum table_style)invocation->style;
    breakevens_print(stdout, breakevens, style);
    fputs(style == TABLE_TEXT ? "\nAdvice\n" : "\n**Advice**\n\n", stdout);
    advice_print(stdout, breakevens, style);
    invocation_tell(invocation);
    struct atomic_file file;
    char *path = store_path(invocation->path, FILE_BREAKEVEN);
    if (!status && !(status = atomic_file_open(&file, path))) {
        breakevens_write_csv(file.stream, breakevens);
        if (!(status = atomic_file_commit(&file, 1)))
            invocation_tell_path(invocation, "Points: ", path);
    }
    free(path);
    return status ? status : experiment_status(&invocation->experiment, false);
}

static int search(struct invocation *invocation)
{
    struct experiment *experiment = &invocation->experiment;
    int status = experiment_run(experiment);
    if (status)
        return status;
    struct breakevens *breakevens = breakevens_find(&experiment->results);
    if (!experiment->interrupted)
        status = measure_around(experiment, breakevens, (const double[]){1}, 1, true);
    free(breakevens);
    breakevens = breakevens_find(&experiment->results);
    if (!status && !experiment->interrupted)
        status = measure_around(experiment, breakevens, (const double[]){0.25, 4}, 2, false);
    for (int i = 0; i < breakevens->count; i++)
        read_checks(&experiment->results, &breakevens->of[i]);
    status = worse_status(status, report(invocation, breakevens));
    free(breakevens);
    return status;
}

int breakeven_command(int argc, char **argv)
{
    struct invocation invocation = invocation_new("breakeven", TRIALS, argc, argv);
    const char *strategies = "all";
    struct command_line line = {
        .usage = "% breakeven [options]",
        .about =
            "Finds, by measuring on valid grids, what each strategy costs and from what size of "
            "work it\nbeats seq. It takes about a minute on 2 cores.",
        .examples = "  % breakeven\n  % breakeven --strategy=omp,pool,./mine.so\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"strategy", "LIST", "to set against seq (default all)", .text = &strategies},
        {0},
    };
    options_add(&line, table);
    invocation_add_options(&invocation, &line);
    int status = options_parse_all(&line, argc, argv);
    if (status == OPTIONS_GO_ON && invocation.experiment.trials < FEWEST_TRIALS)
        status =
            fail(EXIT_USAGE, "breakeven needs intervals, so at least --trials %d", FEWEST_TRIALS);
    /* seq alone comes first, so that it is not measured twice if the list names it. */
    if (status == OPTIONS_GO_ON && !(status = add_ladders(&invocation.experiment, "seq")) &&
        !(status = add_ladders(&invocation.experiment, strategies)) &&
        !(status = invocation_begin(&invocation, "breakeven")))
        status = search(&invocation);
    invocation_free(&invocation);
    return status;
}
