#include "harness/analyse/curve.h"

#include <math.h>
#include <string.h>

#include "harness/results/context.h"

const struct sweep default_sweep = {"", AXIS_COUNT};
const struct sweep batch_sweep = {"invalid=0", AXIS_BATCH, 2, MEASURE_SPEEDUP};
const struct sweep grain_sweep = {"invalid=0 cancel=none", AXIS_GRAIN, 1, MEASURE_SPEEDUP};
const struct sweep efficiency_sweep = {"invalid=0 cancel=none", AXIS_GRAIN, 1, MEASURE_EFFICIENCY};
const struct sweep thread_sweep = {"invalid=0 batch=65536", AXIS_THREADS, 1, MEASURE_SPEEDUP};
const struct sweep gap_sweep = {"invalid=0 cancel=none", AXIS_GAP, 0, MEASURE_TIME};

static bool mentions(const char *where, enum axis axis, const char *value)
{
    return strstr(phrase(" %s ", where).text, phrase(" %s=%s", axes[axis].option, value).text);
}

bool sweep_includes(const struct sweep *sweep, const struct bench_case *asked)
{
    if ((*asked->input && strcmp(asked->input, DEFAULT_ERRORS) != 0) ||
        (sweep->along != AXIS_COUNT && asked->axis[sweep->along] < sweep->least))
        return false;
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
        if (axis == sweep->along || asked->axis[axis] == NOT_APPLICABLE ||
            mentions(sweep->where, axis, "*"))
            continue;
        struct phrase value = phrase("%s ", axis_phrase(axis, asked->axis[axis]).text);
        if (mentions(sweep->where, axis, "") ? !mentions(sweep->where, axis, value.text)
                                             : !case_has_default(asked, axis))
            return false;
    }
    return true;
}

static struct estimate measure_of(const struct record *record, enum measure measure, int cpus)
{
    struct estimate time = record->summary.median, speedup = record->summary.speedup;
    double used = fmin(record->asked.axis[AXIS_THREADS], cpus);
    double grids = 1e9 * record->asked.axis[AXIS_BATCH];
    switch (measure) {
    case MEASURE_SPEEDUP:
        return speedup;
    case MEASURE_EFFICIENCY:
        return (struct estimate){speedup.value / used, speedup.low / used, speedup.high / used};
    case MEASURE_THROUGHPUT:
        return (struct estimate){grids / time.value, grids / time.high, grids / time.low};
    default:
        return time;
    }
}

struct curve curve_of(const struct results *results, const struct sweep *sweep,
                      const char *strategy)
{
    struct curve curve = {0};
    for (int i = 0; i < results->count && curve.count < CURVE_MOST_POINTS; i++) {
        const struct record *record = &results->records[i];
        if (strcmp(record->asked.strategy, strategy) != 0 || !record_has_time(record) ||
            !sweep_includes(sweep, &record->asked))
            continue;
        struct point point = {record->asked.axis[sweep->along],
                              measure_of(record, sweep->measure, context_cpus(results->context))};
        if (!isfinite(point.y.value))
            continue;
        int place = curve.count++;
        for (; place > 0 && curve.points[place - 1].x > point.x; place--)
            curve.points[place] = curve.points[place - 1];
        curve.points[place] = point;
    }
    return curve;
}

static double part_of(const struct point *point, size_t part)
{
    return *(const double *)((const char *)&point->y + part);
}

/* Where one part of the estimates first rises above `level` and stays there for the next point; 0
 * if it starts there. A run costs a fixed time plus one in proportion to x, which makes the
 * reciprocal of its speed-up a straight line in 1/x, so that is how it is interpolated. */
static double first_rise(const struct curve *curve, size_t part, double level)
{
    for (int i = 0; i < curve->count; i++) {
        const struct point *point = &curve->points[i];
        double above = part_of(point, part);
        if (!(above > level) || (i + 1 < curve->count && !(part_of(point + 1, part) > level)))
            continue;
        if (i == 0)
            return 0;
        double below = part_of(point - 1, part);
        double share = isnan(below) ? 1 : (1 / below - 1 / level) / (1 / below - 1 / above);
        return 1 / ((1 - share) / point[-1].x + share / point->x);
    }
    return INFINITY;
}

struct estimate curve_crossing(const struct curve *curve, double level)
{
    if (curve->count == 0)
        return (struct estimate){NAN, NAN, NAN};
    double first = curve->points[0].x;
    double likely = first_rise(curve, offsetof(struct estimate, value), level);
    double surely = first_rise(curve, offsetof(struct estimate, low), level);
    if (isinf(likely))
        return (struct estimate){INFINITY, NAN, NAN};
    return (struct estimate){fmax(likely, first),
                             first_rise(curve, offsetof(struct estimate, high), level),
                             fmax(surely, first)};
}

int list_strategies(const struct results *results, const char *names[MOST_STRATEGIES])
{
    int count = 0;
    for (int i = 0; i < results->count && count < MOST_STRATEGIES; i++) {
        names[count] = results->records[i].asked.strategy;
        int first = 0;
        while (strcmp(names[first], names[count]) != 0)
            first++;
        count += first == count;
    }
    return count;
}
