#include "harness/analyse/curve.h"

#include <stdlib.h>

#include "harness/results/context.h"
#include "harness/results/summary.h"
#include "support/program.h"

static struct estimate measure_of(const struct record *record, enum measure measure, double x,
                                  double cpus)
{
    struct estimate time = record->summary.median, speedup = record_speedup(record);
    double used = fmin(record->workers, cpus);
    switch (measure) {
    case MEASURE_SPEEDUP:
        return speedup;
    case MEASURE_EFFICIENCY:
        return (struct estimate){speedup.value / used, speedup.low / used, speedup.high / used};
    case MEASURE_THROUGHPUT:
        return (struct estimate){1e9 * x / time.value, 1e9 * x / time.high, 1e9 * x / time.low};
    case MEASURE_MEAN:
        return record->summary.mean;
    case MEASURE_FIRST:
        return (struct estimate){record->summary.of_trials[METRIC_FIRST], NAN, NAN};
    default:
        return time;
    }
}

struct point point_of(const struct record *record, double x, enum measure measure, double cpus)
{
    return (struct point){
        x, record_has_time(record) ? measure_of(record, measure, x, cpus) : NO_ESTIMATE, record};
}

const char *measure_label(enum measure measure)
{
    static const char *const labels[] = {[MEASURE_TIME] = "median time of a run",
                                         [MEASURE_MEAN] = "mean time of a run",
                                         [MEASURE_FIRST] = "time of start-up and the first run",
                                         [MEASURE_SPEEDUP] = "speed-up (times seq)",
                                         [MEASURE_EFFICIENCY] =
                                             "efficiency (speed-up for each CPU)",
                                         [MEASURE_THROUGHPUT] = "done in a second"};
    return labels[measure];
}

char *curve_name(const struct curve *curve, const struct sweep *sweep)
{
    const struct bench_case *asked = &curve->points->record->asked;
    char *name = sweep->subset == SUBSET_BASELINE ? text_format("%s", "")
                                                  : case_label(asked, sweep->along.axis);
    for (int i = 0; i < MOST_ACROSS && sweep->across[i].axis; i++) {
        const struct axis *axis = sweep->across[i].axis;
        if (!axis->of_workers)
            text_add_item(
                &name, " ", "%s",
                (axis->choices ? axis_text : axis_phrase)(axis, case_get(asked, axis)).text);
    }
    return name;
}

const struct curve *curves_find(const struct curves *curves, const struct sweep *sweep,
                                const struct bench_case *like)
{
    for (const struct curve *curve = curves->of; curve < curves->of + curves->count; curve++)
        if (case_equal_but(&curve->points->record->asked, like, sweep->along.axis))
            return curve;
    return NULL;
}

void curves_insert(struct curves *curves, int index, struct point point)
{
    if (index == curves->count) {
        curves->of = must_grow(curves->of, (size_t)curves->count++, sizeof *curves->of);
        curves->of[index].count = 0;
    }
    struct curve *curve = &curves->of[index];
    int place = 0;
    while (place < curve->count && curve->points[place].x < point.x)
        place++;
    if (place < curve->count && curve->points[place].x == point.x) {
        if (point.record->summary.trials > curve->points[place].record->summary.trials)
            curve->points[place] = point;
        return;
    }
    if (curve->count == CURVE_MOST_POINTS)
        return;
    for (int i = curve->count++; i > place; i--)
        curve->points[i] = curve->points[i - 1];
    curve->points[place] = point;
}

static bool belongs_to(const struct curve *curve, const struct record *record,
                       const struct axis *along)
{
    const struct record *first = curve->points->record;
    return first->source == record->source && case_equal_but(&first->asked, &record->asked, along);
}

/* Where several files have a curve for the same cases, keeps only the one with the most points. */
static void keep_fullest(struct curves *curves, const struct sweep *sweep)
{
    struct curves kept = {.of = curves->of};
    for (const struct curve *curve = curves->of; curve < curves->of + curves->count; curve++) {
        const struct curve *other = curves_find(&kept, sweep, &curve->points->record->asked);
        if (!other)
            kept.of[kept.count++] = *curve;
        else if (curve->count != other->count
                     ? curve->count > other->count
                     : curve->points->record->source < other->points->record->source)
            kept.of[other - kept.of] = *curve;
    }
    *curves = kept;
}

struct curves curves_of(const struct results *results, const struct sweep *sweep,
                        enum measure measure)
{
    const struct axis *along = sweep->along.axis;
    struct curves curves = {0};
    for (int i = 0; i < results->count; i++) {
        const struct record *record = &results->records[i];
        if (!sweep_includes(sweep, &record->asked, results->chosen_axes))
            continue;
        double x = along == &threads_axis ? record->workers
                   : along                ? case_get(&record->asked, along)
                                          : 0;
        struct point point = point_of(record, x, measure, context_usable_cpus(results->context));
        /* No crossing can be interpolated from a size of 0, which only gives a fixed cost. */
        bool has_no_size = sweep->crossings->name && x == 0;
        if (has_no_size || (measure != MEASURE_TIME && !isfinite(point.y.value)))
            continue;
        int index = 0;
        while (index < curves.count && !belongs_to(&curves.of[index], record, along))
            index++;
        curves_insert(&curves, index, point);
    }
    keep_fullest(&curves, sweep);
    return curves;
}

/* Returns the value, the low end or the high end of a point's estimate, chosen by its offset in
 * struct estimate. */
static double field_of(const struct point *point, size_t offset)
{
    return *(const double *)((const char *)&point->y + offset);
}

/* Returns the x at which one field of the estimates first rises above `level` and is still above it
 * at the next point, if there is one. Returns 0 if the curve starts above the level, and INFINITY
 * if it never gets there.
 *
 * A run costs a fixed time plus a time in proportion to x. The reciprocal of its speed-up is
 * therefore a straight line in 1/x, and the crossing is interpolated on that line. */
static double first_rise(const struct curve *curve, size_t offset, double level)
{
    for (int i = 0; i < curve->count; i++) {
        const struct point *point = &curve->points[i];
        double above = field_of(point, offset);
        if (!(above > level) || (i + 1 < curve->count && !(field_of(point + 1, offset) > level)))
            continue;
        if (i == 0)
            return 0;
        double below = field_of(point - 1, offset);
        double share = isnan(below) ? 1 : (1 / below - 1 / level) / (1 / below - 1 / above);
        return 1 / ((1 - share) / point[-1].x + share / point->x);
    }
    return INFINITY;
}

struct estimate curve_crossing(const struct curve *curve, double level)
{
    double first = curve->points[0].x;
    double likely = first_rise(curve, offsetof(struct estimate, value), level);
    double surely = first_rise(curve, offsetof(struct estimate, low), level);
    if (isinf(likely))
        return (struct estimate){INFINITY, NAN, NAN};
    /* A point that has no interval can put either end on the wrong side of the value. */
    double possibly = first_rise(curve, offsetof(struct estimate, high), level);
    double value = fmax(likely, first);
    return (struct estimate){value, fmin(possibly, likely), fmax(surely, value)};
}

static double baseline_ns(const struct point *point)
{
    return point->record->summary.median.value * point->record->summary.speedup.value;
}

double curve_baseline_ns(const struct curve *curve, double x)
{
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
        if (point->x < x)
            continue;
        if (point == curve->points)
            return baseline_ns(point);
        double share = (x - point[-1].x) / (point->x - point[-1].x);
        return (1 - share) * baseline_ns(point - 1) + share * baseline_ns(point);
    }
    return NAN;
}
