/* A curve shows how one measure, such as the speed-up, changes over cases that differ on a single
 * axis. Both the figures and the break-even points are read from curves. */
#ifndef HARNESS_CURVE_H
#define HARNESS_CURVE_H

#include "harness/sweep.h"

enum { CURVE_MOST_POINTS = 128 };

struct curve {
    int count;
    struct point {
        double x;
        struct estimate y;
        const struct record *record;
    } points[CURVE_MOST_POINTS]; /* sorted by x */
};

struct curves {
    int count;
    struct curve *of; /* in the order of their first cases; none is empty */
};

/* Returns the curves of a sweep: one for each strategy, and for each value of the sweep's `across`
 * axes. The caller frees `of`. The curves point into `results`, so they are valid only until a
 * record is added.
 *
 * All the points of a curve come from one file. If several files have that curve, the one with the
 * most points is used, and the newest wins a tie. Cases that failed appear only on a curve of
 * MEASURE_TIME. */
struct curves curves_of(const struct results *results, const struct sweep *sweep,
                        enum measure measure);

/* Returns a case's point at `x`. Its `y` is NO_ESTIMATE if the case has no time. */
struct point point_of(const struct record *record, double x, enum measure measure, double cpus);

/* Adds a point to curve `index`. An index one past the last starts a new curve. The point is
 * dropped if the curve is full. Of two points at the same x, the one with more trials is kept. */
void curves_insert(struct curves *curves, int index, struct point point);

/* Returns the text that a figure shows along an axis of that measure. */
const char *measure_label(enum measure measure);

/* Returns a name that tells the curve from the others of its sweep. The caller frees it. */
char *curve_name(const struct curve *curve, const struct sweep *sweep);

/* Returns the curve whose cases equal `like` on everything but the sweep's axis, or NULL. */
const struct curve *curves_find(const struct curves *curves, const struct sweep *sweep,
                                const struct bench_case *like);

/* Returns the x from which a speed-up or an efficiency is above `level`. The value is INFINITY if
 * the curve never gets there. `low` is 0 if the crossing may lie before the first point, and `high`
 * is INFINITY if the curve is never clearly above the level. The interval always includes the
 * value. */
struct estimate curve_crossing(const struct curve *curve, double level);

/* Returns the baseline's time at `x`, interpolated on a curve of speed-ups or efficiencies. Returns
 * NAN beyond the last point. */
double curve_baseline_ns(const struct curve *curve, double x);

#endif
