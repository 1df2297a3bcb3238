/* A curve shows how one measure, such as the speed-up, changes over cases that differ on a single
 * axis. Both the figures and the break-even points are read from curves. */
#ifndef HARNESS_CURVE_H
#define HARNESS_CURVE_H

#include "harness/sweep.h"

enum { CURVE_MOST_POINTS = 128 };

/* An array of curves ends with one that has no points. The points refer to records, so they are
 * valid only until a record is added to the results. */
struct curve {
    struct bench_case like; /* what its cases have in common; what varies among them is unset */
    int source;             /* the file that they all come from */
    int count;
    struct point {
        double x;
        struct estimate y;
        const struct record *record;
    } points[CURVE_MOST_POINTS]; /* sorted by x */

    /* Only figures use these. `name` labels the line, the group of rows, or the only row. `heading`
     * is NULL, or a title that is shown once above consecutive rows that share it. */
    const char *name, *heading;
};

/* Returns the curves of a sweep, in the order of their first cases: one for each strategy, and for
 * each value of the sweep's `across` axes. The caller frees the array.
 *
 * All the points of a curve come from one file. If several files have that curve, the one with the
 * most points is used, and the newest wins a tie. Cases that failed appear only on a curve of
 * MEASURE_TIME. */
struct curve *curves_of(const struct results *results, const struct sweep *sweep,
                        enum measure measure);

/* Returns an array that has no curves yet. The caller frees it. */
struct curve *curves_new(void);

/* Adds a curve that has one point, and returns it. The array may move. */
struct curve *curves_start(struct curve **curves, const struct bench_case *like,
                           struct point point);

/* Adds a point to a curve, unless that is full. Of two points at the same x, the one with more
 * trials is kept. */
void curve_insert(struct curve *curve, struct point point);

/* Adds a point to the curve of the cases that are `like` it and come from its file, and returns
 * that curve. If there is none, it starts one. */
struct curve *curves_add(struct curve **curves, const struct bench_case *like, struct point point);

/* Returns the curve of the cases that are `like` this one. If there is none, it returns the empty
 * curve that ends the array. */
struct curve *curves_find(struct curve *curves, const struct bench_case *like);

/* Returns a case's point at `x`. Its `y` is NO_ESTIMATE if the case has no time. */
struct point point_of(const struct record *record, double x, enum measure measure, double cpus);

/* Returns the estimate of the curve at exactly `x`, or NO_ESTIMATE if it has no point there. */
struct estimate curve_at(const struct curve *curve, double x);

/* Returns the case's place along an axis. For the threads, that is the workers it really had. */
double place_along(const struct record *record, const struct axis *axis);

/* Returns the x from which a speed-up or an efficiency is above `level`. The value is INFINITY if
 * the curve never gets there. `low` is 0 if the crossing may lie before the first point, and `high`
 * is INFINITY if the curve is never clearly above the level. The interval always includes the
 * value. */
struct estimate curve_crossing(const struct curve *curve, double level);

/* Returns whether some point has CAVEAT_OVER_QUOTA, so that its crossing can get no verdict. */
bool curve_is_over_quota(const struct curve *curve);

/* Returns the baseline's time at `x`, interpolated on a curve of speed-ups or efficiencies. Returns
 * NAN beyond the last point. */
double curve_baseline_ns(const struct curve *curve, double x);

#endif
