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
static int add_point(struct experiment *experiment, const struct payoff *payoff,
                     enum crossing crossing, double x)
{
    const struct sweep *sweep = crossings[crossing].sweep;
    if (!isfinite(x) || round(x) < sweep->least)
        return 0;
    char *pair = must_format("seq,%s", payoff->strategy);
    int status = request_add_line(experiment, pair, EFFORT " --%s %.0f", axes[sweep->along].option,
                                  round(x));
    free(pair);
    return status;
}

/* Measures at each threshold times each factor; where there is none, optionally further out. */
static int measure_around(struct experiment *experiment, const struct payoffs *payoffs,
                          const double *factors, int count, bool further)
{
    int status = 0;
    for (int i = 0; i < payoffs->count; i++) {
        for (enum crossing crossing = 0; crossing < CROSSING_COUNT; crossing++) {
            double at = payoffs->of[i].thresholds[crossing].at.value;
            if (isinf(at) && further)
                at = crossing == CROSSING_BATCH ? LARGEST_BATCH : LARGEST_GRAIN;
            for (int f = 0; f < count && !status; f++)
                status = add_point(experiment, &payoffs->of[i], crossing, at * factors[f]);
        }
    }
    return status ? status : experiment_run(experiment);
}

static void read_checks(const struct results *results, struct payoff *payoff)
{
    for (enum crossing crossing = 0; crossing < CROSSING_COUNT; crossing++) {
        struct threshold *threshold = &payoff->thresholds[crossing];
        struct curve curve = curve_of(results, crossings[crossing].sweep, payoff->strategy);
        for (const struct point *point = curve.points; point < curve.points + curve.count;
             point++) {
            if (point->x == round(threshold->at.value / 4))
                threshold->quarter = point->y.value;
            if (point->x == round(threshold->at.value * 4))
                threshold->fourfold = point->y.value;
        }
    }
}

static int report(struct outing *outing, const struct payoffs *payoffs)
{
    int status = outing_save(outing);
    enum table_style style = (enum table_style)outing->style;
    payoffs_print(stdout, payoffs, style);
    fputs(style == TABLE_TEXT ? "\nAdvice\n" : "\n**Advice**\n\n", stdout);
    advice_print(stdout, payoffs, style);
    outing_tell(outing);
    struct staged file;
    char *path = store_path(outing->path, FILE_BREAKEVEN);
    if (!status && !(status = staged_open(&file, path))) {
        payoffs_write_csv(file.stream, payoffs);
        if (!(status = staged_commit(&file, 1)))
            outing_tell_path(outing, "Points: ", path);
    }
    free(path);
    return status ? status : experiment_status(&outing->experiment, false);
}

static int search(struct outing *outing)
{
    struct experiment *experiment = &outing->experiment;
    int status = experiment_run(experiment);
    if (status)
        return status;
    struct payoffs *payoffs = payoffs_find(&experiment->results);
    if (!experiment->interrupted)
        status = measure_around(experiment, payoffs, (const double[]){1}, 1, true);
    free(payoffs);
    payoffs = payoffs_find(&experiment->results);
    if (!status && !experiment->interrupted)
        status = measure_around(experiment, payoffs, (const double[]){0.25, 4}, 2, false);
    for (int i = 0; i < payoffs->count; i++)
        read_checks(&experiment->results, &payoffs->of[i]);
    status = worse_status(status, report(outing, payoffs));
    free(payoffs);
    return status;
}

int breakeven_command(int argc, char **argv)
{
    struct outing outing = outing_new("breakeven", TRIALS, argc, argv);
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
    outing_add_options(&outing, &line);
    int status = options_parse_all(&line, argc, argv);
    if (status == OPTIONS_GO_ON && outing.experiment.trials < FEWEST_TRIALS)
        status =
            fail(EXIT_USAGE, "breakeven needs intervals, so at least --trials %d", FEWEST_TRIALS);
    /* seq alone comes first, so that it is not measured twice if the list names it. */
    if (status == OPTIONS_GO_ON && !(status = add_ladders(&outing.experiment, "seq")) &&
        !(status = add_ladders(&outing.experiment, strategies)) &&
        !(status = outing_begin(&outing, "breakeven")))
        status = search(&outing);
    outing_free(&outing);
    return status;
}
