/* One measure of cases that differ on a single axis. */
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
    } points[CURVE_MOST_POINTS]; /* by rising x */
};

struct curves {
    int count;
    struct curve *of; /* in order of first appearance; none is empty. The caller frees it */
};

/* A curve for each strategy, and for each setting that the sweep leaves open. Each comes whole from
 * one invocation: that with the most points, or the newest such. A curve of times also has the
 * cases that failed. The curves point into `results`, and last until a record is added. */
struct curves curves_of(const struct results *results, const struct sweep *sweep,
                        enum measure measure);

/* With no estimate, for a case that has none. */
struct point point_of(const struct record *record, double x, enum measure measure, double cpus);

/* Adds a point to curve `index`, which may be one past the last. Of two at one x, the first stays.
 */
void curves_insert(struct curves *curves, int index, struct point point);

/* What a figure writes along it. */
const char *measure_label(enum measure measure);

/* What tells a curve from the others of its sweep. The caller frees it. */
char *curve_name(const struct curve *curve, const struct sweep *sweep);

/* The curve whose cases are `like` but for the sweep's axis, or NULL. */
const struct curve *curves_find(const struct curves *curves, const struct sweep *sweep,
                                const struct bench_case *like);

/* From what x a speed-up or an efficiency is above `level`. The value is INFINITY if the curve
 * does not get there. `low` is 0 if it may be so from before the first point, and `high` INFINITY
 * if it never clearly is. */
struct estimate curve_crossing(const struct curve *curve, double level);

/* The time of the baseline at `x`, on a curve of speed-ups or efficiencies. */
double curve_baseline_ns(const struct curve *curve, double x);

#endif
