#include "harness/analyse/ladder.h"

#include <stdlib.h>
#include <string.h>

#include "harness/experiment/suite.h"
#include "strategies/registry.h"
#include "support/program.h"

enum {
    STEP = 4,                  /* the factor between one size and the next */
    RUNS = 9000,               /* the most runs that one case gets */
    LONGEST_RUN_NS = 10000000, /* a ladder ends once the baseline takes longer than this */
};

/* A trial ends after this many seconds, so that large and small sizes cost about the same. */
static const double TRIAL_SECONDS = 0.004;

static int add_sweep(struct experiment *experiment, struct request request, const char *name,
                     const struct sweep *sweep)
{
    request.workloads = name;
    request.effort.runs = RUNS;
    request.effort.slice = TRIAL_SECONDS;
    request.runs_given = true;
    request.adds_baseline = true;
    sweep_set_lists(sweep, SUITE_QUICK, &request);
    if (sweep->ladder_from)
        *request_list(&request, sweep->along.axis) =
            (struct int_list){.count = 1, .values = {sweep->ladder_from}};
    return request_add_cases(&request, experiment);
}

int ladder_begin(struct experiment *experiment, struct request *request)
{
    int status = 0;
    const struct axis **chosen = experiment->results.chosen_axes;
    for (int i = 0, count = 0; breakeven_conditions[i]; i++)
        if (request_list(request, breakeven_conditions[i])->count)
            chosen[count++] = breakeven_conditions[i];
    char *names = must_format("%s", request->workloads);
    for (char *rest = names; rest && !status;) {
        const char *name = strsep(&rest, ",");
        bool found = false;
        for (const struct sweep *sweep = request->schema->sweeps; !status && sweep->name; sweep++) {
            if (sweep->for_breakeven && workload_has_name(sweep->workload, name) &&
                !axis_is_among(sweep->along.axis, chosen)) {
                status = add_sweep(experiment, *request, name, sweep);
                request->quiet = true; /* What a strategy lacks has now been said. */
                found = true;
            }
        }
        if (!found)
            status = fail(EXIT_USAGE,
                          "breakeven cannot vary the size of --workload=%.80s; see --help", name);
    }
    free(names);
    for (int i = 0; i < experiment->results.count && !status; i++) {
        const struct bench_case *asked = &experiment->results.records[i].asked;
        if (asked->workload->needs(asked).racy)
            status =
                fail(EXIT_USAGE, "a racy case gets no speed-up, so it has no break-even point");
    }
    return status;
}

/* Adds a copy of case `index` with `value` on the axis, unless that copy is already waiting to be
 * measured. */
static void add_once(struct experiment *experiment, int index, const struct axis *axis, int value)
{
    const struct results *results = &experiment->results;
    struct bench_case asked = results->records[index].asked;
    case_set(&asked, axis, value);
    for (int i = experiment->measured; i < results->count; i++)
        if (case_equal(&results->records[i].asked, &asked))
            return;
    experiment_add_like(experiment, index, axis, value);
}

/* Adds a case for the finding's strategy at size `x`, and one for its baseline. It adds nothing if
 * the workload cannot take that size, or if the strategy has already been measured there. */
static void add_point(struct experiment *experiment, const struct finding *finding, double x)
{
    const struct results *results = &experiment->results;
    const struct axis *axis = finding->sweep->along.axis;
    struct bench_case asked = finding->asked;
    if (!(round(x) >= fmax(axis->least, 1) && round(x) <= axis->most))
        return;
    case_set(&asked, axis, (int)round(x));
    if (asked.workload->accepts && !asked.workload->accepts(&asked))
        return;
    for (int i = 0; i < experiment->measured; i++)
        if (case_equal(&results->records[i].asked, &asked))
            return;
    int baseline = (int)results->records[finding->record].summary.baseline - 1;
    add_once(experiment, baseline, axis, (int)round(x));
    add_once(experiment, finding->record, axis, (int)round(x));
}

/* Adds the next size of the finding's ladder, unless the ladder is finished. It is finished when
 * its last two sizes are above the level, the last one clearly, or when it has reached its limit.
 */
static void add_next_size(struct experiment *experiment, const struct finding *finding)
{
    struct curves curves =
        curves_of(&experiment->results, finding->sweep, finding->crossing->measure);
    const struct curve *curve = curves_find(&curves, finding->sweep, &finding->asked);
    /* Another sweep may have put a point far up this curve. The ladder must not jump to it. */
    const struct point *last = curve->points;
    while (last + 1 < curve->points + curve->count && last[1].x <= last->x * (double)STEP)
        last++;
    double level = finding->crossing->level, next = last->x * (double)STEP;
    bool won = last > curve->points && last->y.low > level && last[-1].y.value > level;
    /* A second size is tried however slow the items are, since two can be too few to share. */
    bool at_limit =
        next > finding->sweep->ladder_to ||
        (last > curve->points && curve_baseline_ns(curve, last->x) > (double)LONGEST_RUN_NS);
    free(curves.of);
    if (!won && !at_limit)
        add_point(experiment, finding, next);
}

/* Measures the cases that are waiting, while the progress bar shows `stage`. */
static int run_stage(struct experiment *experiment, measure_function *measure, const char *stage)
{
    experiment->stage = stage;
    int status = experiment->interrupted ? 0 : measure(experiment);
    experiment->stage = NULL;
    return status;
}

/* Measures one size after another, until every ladder is finished. */
static int climb(struct experiment *experiment, measure_function *measure)
{
    int status = 0;
    for (int step = 1;
         !status && !experiment->interrupted && experiment->measured < experiment->results.count;
         step++) {
        status = run_stage(experiment, measure, phrase("size step %d", step).text);
        struct findings findings = findings_of(&experiment->results);
        for (const struct finding *finding = findings.of; finding < findings.of + findings.count;
             finding++)
            if (finding->crossing && !experiment->interrupted)
                add_next_size(experiment, finding);
        free(findings.of);
    }
    return status;
}

/* Adds cases at `factor` times each break-even point. */
static void add_points(struct experiment *experiment, const struct findings *findings,
                       double factor)
{
    for (const struct finding *finding = findings->of; finding < findings->of + findings->count;
         finding++)
        if (finding->crossing && !experiment->interrupted)
            add_point(experiment, finding, finding->at.value * factor);
}

/* Fills in the finding's `quarter` and `fourfold` from the cases that checked it. */
static void read_checks(const struct results *results, struct finding *finding)
{
    struct curves curves = curves_of(results, finding->sweep, finding->crossing->measure);
    const struct curve *curve = curves_find(&curves, finding->sweep, &finding->asked);
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
        if (point->x == round(finding->at.value / (double)STEP))
            finding->quarter = point->y;
        if (point->x == round(finding->at.value * (double)STEP))
            finding->fourfold = point->y;
    }
    free(curves.of);
}

int ladder_search(struct experiment *experiment, measure_function *measure,
                  struct findings *findings)
{
    int status = climb(experiment, measure);
    if (!status) {
        struct findings rough = findings_of(&experiment->results);
        add_points(experiment, &rough, 1);
        free(rough.of);
        status = run_stage(experiment, measure, "at each point");
    }
    *findings = findings_of(&experiment->results);
    if (status)
        return status;
    add_points(experiment, findings, 1.0 / (double)STEP);
    add_points(experiment, findings, STEP);
    status = run_stage(experiment, measure, "checking each");
    for (int i = 0; i < findings->count; i++)
        if (findings->of[i].crossing)
            read_checks(&experiment->results, &findings->of[i]);
    return status;
}
