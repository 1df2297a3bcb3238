#include "harness/analyse/curve.h"

#include <glib.h>

#include "harness/results/context.h"
#include "harness/results/summary.h"

struct point point_of(const struct record *record, double x, enum measure measure, double cpus)
{
    struct estimate time = record->summary.median, speedup = record_speedup(record);
    double used = fmin(record->workers, cpus);
    const struct estimate measures[] = {
        [MEASURE_TIME] = time,
        [MEASURE_MEAN] = record->summary.mean,
        [MEASURE_FIRST] = {record->summary.of_trials[METRIC_FIRST], NAN, NAN},
        [MEASURE_SPEEDUP] = speedup,
        [MEASURE_EFFICIENCY] = {speedup.value / used, speedup.low / used, speedup.high / used},
        [MEASURE_THROUGHPUT] = {1e9 * x / time.value, 1e9 * x / time.high, 1e9 * x / time.low}};
    return (struct point){x, record_has_time(record) ? measures[measure] : NO_ESTIMATE, record};
}

double place_along(const struct record *record, const struct axis *axis)
{
    return axis == &threads_axis ? record->workers : case_get(&record->asked, axis);
}

struct curve *curves_new(void)
{
    return g_new0(struct curve, 1);
}

struct curve *curves_find(struct curve *curves, const struct bench_case *like)
{
    while (curves->count && !case_equal(&curves->like, like))
        curves++;
    return curves;
}

void curve_insert(struct curve *curve, struct point point)
{
    int place = 0;
    while (place < curve->count && curve->points[place].x < point.x)
        place++;
    if (place < curve->count && curve->points[place].x == point.x) {
        if (point.record->summary.trials > curve->points[place].record->summary.trials)
            curve->points[place] = point;
    } else if (curve->count < CURVE_MOST_POINTS) {
        for (int i = curve->count++; i > place; i--)
            curve->points[i] = curve->points[i - 1];
        curve->points[place] = point;
    }
}

struct curve *curves_start(struct curve **curves, const struct bench_case *like, struct point point)
{
    size_t count = 0;
    while ((*curves)[count].count)
        count++;
    *curves = g_renew(struct curve, *curves, count + 2);
    (*curves)[count] = (struct curve){
        .like = *like, .source = point.record->source, .count = 1, .points = {point}};
    (*curves)[count + 1].count = 0;
    return *curves + count;
}

struct curve *curves_add(struct curve **curves, const struct bench_case *like, struct point point)
{
    struct curve *curve = curves_find(*curves, like);
    while (curve->count && curve->source != point.record->source)
        curve = curves_find(curve + 1, like);
    if (!curve->count)
        return curves_start(curves, like, point);
    curve_insert(curve, point);
    return curve;
}

/* Where several files have a curve for the same cases, keeps only the one with the most points. */
static void keep_fullest(struct curve *curves)
{
    struct curve *end = curves; /* of those that are kept */
    for (const struct curve *curve = curves; curve->count; curve++) {
        struct curve *first = curves_find(curves, &curve->like);
        if (first >= end)
            *end++ = *curve;
        else if (curve->count != first->count ? curve->count > first->count
                                              : curve->source < first->source)
            *first = *curve;
    }
    end->count = 0;
}

struct curve *curves_of(const struct results *results, const struct sweep *sweep,
                        enum measure measure)
{
    struct curve *curves = curves_new();
    for (int i = 0; i < results->count; i++) {
        const struct record *record = &results->records[i];
        if (!sweep_includes(sweep, &record->asked, results->chosen_axes))
            continue;
        double x = sweep->along.axis ? place_along(record, sweep->along.axis) : 0;
        struct point point = point_of(record, x, measure, context_usable_cpus(results->context));
        struct bench_case like = record->asked;
        case_set(&like, sweep->along.axis, UNSET);
        /* No crossing can be interpolated from a size of 0, which only gives a fixed cost. */
        bool has_no_size = sweep->crossings->name && x == 0;
        if (!has_no_size && (measure == MEASURE_TIME || isfinite(point.y.value)))
            curves_add(&curves, &like, point);
    }
    keep_fullest(curves);
    return curves;
}

struct estimate curve_at(const struct curve *curve, double x)
{
    for (int i = 0; i < curve->count; i++)
        if (curve->points[i].x == x)
            return curve->points[i].y;
    return NO_ESTIMATE;
}

/* Returns the x at which `ys`, which has a number for each point, first rises above `level` and is
 * still above it at the next point, if there is one. Returns 0 if it starts above the level, and
 * INFINITY if it never gets there.
 *
 * A run costs a fixed time plus a time in proportion to x. The reciprocal of its speed-up is
 * therefore a straight line in 1/x, and the crossing is interpolated on that line. */
static double first_rise(const struct curve *curve, const double *ys, double level)
{
    for (int i = 0; i < curve->count; i++) {
        if (!(ys[i] > level) || (i + 1 < curve->count && !(ys[i + 1] > level)))
            continue;
        if (i == 0)
            return 0;
        double below = ys[i - 1], above = ys[i];
        double share = isnan(below) ? 1 : (1 / below - 1 / level) / (1 / below - 1 / above);
        return 1 / ((1 - share) / curve->points[i - 1].x + share / curve->points[i].x);
    }
    return INFINITY;
}

struct estimate curve_crossing(const struct curve *curve, double level)
{
    double values[CURVE_MOST_POINTS], lows[CURVE_MOST_POINTS], highs[CURVE_MOST_POINTS];
    for (int i = 0; i < curve->count; i++) {
        values[i] = curve->points[i].y.value;
        lows[i] = curve->points[i].y.low;
        highs[i] = curve->points[i].y.high;
    }
    double likely = first_rise(curve, values, level), value = fmax(likely, curve->points->x);
    if (isinf(likely))
        return (struct estimate){INFINITY, NAN, NAN};
    /* A point that has no interval can put either end on the wrong side of the value. */
    double possibly = first_rise(curve, highs, level), surely = first_rise(curve, lows, level);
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

bool curve_is_over_quota(const struct curve *curve)
{
    for (int i = 0; i < curve->count; i++)
        if (curve->points[i].record->summary.caveats & CAVEAT_OVER_QUOTA)
            return true;
    return false;
}
