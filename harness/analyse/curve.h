/* One figure of one strategy, along one axis. */
#ifndef HARNESS_CURVE_H
#define HARNESS_CURVE_H

#include "harness/results/results.h"

enum measure {
    MEASURE_TIME,       /* of a run, in nanoseconds */
    MEASURE_SPEEDUP,    /* against the baseline */
    MEASURE_EFFICIENCY, /* the speed-up for each CPU used */
    MEASURE_THROUGHPUT, /* grids a second */
};

/* A family of cases on generated inputs. */
struct sweep {
    const char
        *where;      /* "invalid=0 cancel=none", with * for any value; other axes are at default */
    enum axis along; /* may have any value from `least`; AXIS_COUNT for none */
    int least;
    enum measure measure;
};

/* What ./bench measures with no options. */
extern const struct sweep default_sweep;

/* The sweeps from which break-even points are read. */
extern const struct sweep batch_sweep, grain_sweep, efficiency_sweep, thread_sweep, gap_sweep;

enum { CURVE_MOST_POINTS = 128, MOST_STRATEGIES = 64 };

struct curve {
    int count;
    struct point {
        double x;
        struct estimate y;
    } points[CURVE_MOST_POINTS]; /* by rising x */
};

bool sweep_includes(const struct sweep *sweep, const struct bench_case *asked);
struct curve curve_of(const struct results *results, const struct sweep *sweep,
                      const char *strategy);

/* From what x a speed-up or an efficiency is above `level`. The value is INFINITY if the curve
 * never is, and NAN if it has no points. `low` is 0 if it may be so from before the first point,
 * and `high` INFINITY if it never clearly is. */
struct estimate curve_crossing(const struct curve *curve, double level);

/* Lists each strategy of the results once, in order of appearance, and returns how many. */
int list_strategies(const struct results *results, const char *names[MOST_STRATEGIES]);

#endif
