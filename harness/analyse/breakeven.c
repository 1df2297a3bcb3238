#include "harness/analyse/breakeven.h"

#include <stdlib.h>
#include <string.h>

#include "harness/base/program.h"
#include "harness/results/context.h"

static void read_costs(struct finding *finding, const struct curve *curve)
{
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
        *(point->x == 0 ? &finding->hot : &finding->cold) = point->y;
        finding->gap_ns = point->x > 0 ? point->x * gap_axis.unit_ns : NAN;
    }
}

static void read_best_threads(struct finding *finding, const struct curve *curve)
{
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
        if (!(point->y.value <= finding->best_speedup.value)) {
            finding->best_threads = point->x;
            finding->best_speedup = point->y;
        }
    }
}

static void read_crossing(struct finding *finding, const struct curve *curve)
{
    finding->at = curve_crossing(curve, finding->crossing->level);
    finding->first_tried = curve->points->x;
    finding->tried = curve->points[curve->count - 1].x;
    finding->work_ns = curve_baseline_ns(curve, finding->at.value);
    finding->shown = finding->at;
    finding->shown_tried = finding->tried;
    if (finding->crossing->measure != MEASURE_EFFICIENCY)
        return;
    /* At the level, time x CPUs is the baseline's time over that level. */
    double scale =
        1 / finding->crossing->level / finding->asked.workload->needs(&finding->asked).tasks.most;
    double *values[] = {&finding->shown.value, &finding->shown.low, &finding->shown.high};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (*values[i] > 0 && isfinite(*values[i]))
            *values[i] = scale * curve_baseline_ns(curve, *values[i]);
    finding->shown_tried = scale * finding->crossing->level *
                           curve_baseline_ns(curve, finding->tried) /
                           curve->points[curve->count - 1].y.value;
}

static void add_findings(struct findings *findings, const struct results *results,
                         const struct sweep *sweep, const struct crossing *crossing)
{
    bool costs = sweep->along.axis == &gap_axis;
    struct curves curves = curves_of(results, sweep,
                                     crossing ? crossing->measure
                                     : costs  ? MEASURE_TIME
                                              : MEASURE_SPEEDUP);
    for (const struct curve *curve = curves.of; curve < curves.of + curves.count; curve++) {
        const struct record *record = curve->points->record;
        if (crossing && case_is_baseline(&record->asked))
            continue;
        findings->of = must_grow(findings->of, (size_t)findings->count, sizeof *findings->of);
        struct finding *finding = &findings->of[findings->count++];
        *finding = (struct finding){.sweep = sweep,
                                    .asked = record->asked,
                                    .record = (int)(record - results->records),
                                    .hot = NO_ESTIMATE,
                                    .cold = NO_ESTIMATE,
                                    .best_speedup = NO_ESTIMATE,
                                    .crossing = crossing,
                                    .quarter = NO_ESTIMATE,
                                    .fourfold = NO_ESTIMATE};
        (crossing ? read_crossing : costs ? read_costs : read_best_threads)(finding, curve);
    }
    free(curves.of);
}

struct findings findings_of(const struct results *results)
{
    struct findings findings = {.cpus = context_cpus(results->context)};
    for (const struct sweep *sweep = NULL; (sweep = sweep_next(results->schema, sweep));) {
        if (sweep->for_breakeven && !sweep->crossings->name)
            add_findings(&findings, results, sweep, NULL);
        for (int i = 0; i < MOST_CROSSINGS && sweep->crossings[i].name; i++)
            add_findings(&findings, results, sweep, &sweep->crossings[i]);
    }
    return findings;
}

bool finding_confirmed(const struct finding *finding)
{
    double level = finding->crossing->level;
    return finding->fourfold.low > level && finding->quarter.high < level &&
           isfinite(finding->at.high);
}

struct phrase finding_value(const struct finding *finding, double value)
{
    double unit_ns = finding->sweep->along.axis->unit_ns;
    if (unit_ns > 0)
        return duration_phrase(value * unit_ns);
    return whole_phrase(value);
}

bool findings_alike(const struct finding *a, const struct finding *b)
{
    return a->sweep == b->sweep && a->crossing == b->crossing &&
           strcmp(a->asked.workload_name, b->asked.workload_name) == 0 &&
           strcmp(a->asked.params, b->asked.params) == 0;
}
