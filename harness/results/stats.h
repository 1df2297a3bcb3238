/* Mostly order statistics, which assume nothing about the shape of a distribution, only that its
 * samples are independent. NAN stands for what cannot be known. */
#ifndef HARNESS_STATS_H
#define HARNESS_STATS_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

struct estimate {
    double value, low, high;
};

#define NO_ESTIMATE ((struct estimate){NAN, NAN, NAN})

double stats_mean(const double *values, size_t count);
void stats_sort(double *values, size_t count);

/* The quantile `q` of sorted values, interpolated as by default in NumPy and R. A time-out takes
 * part as INFINITY. */
double stats_quantile(const double *sorted, size_t count, double q);

/* How sure an interval must be. */
struct confidence {
    double risk;         /* the chance that it misses the truth */
    bool repeated_looks; /* that it ever does, if it is worked out again after every sample */
};

/* The largest k such that the k-th smallest and k-th largest of `count` samples hold the true
 * median with that confidence; 0 if there is none. */
size_t stats_interval_rank(size_t count, struct confidence confidence);

/* Sorts `values`, and gives their median with that interval. */
struct estimate stats_median(double *values, size_t count, struct confidence confidence);

/* The factor by which one set of positive samples exceeds another, by the ranks of Mann and
 * Whitney. The value is NAN. `room` has a place for each pair. */
struct estimate stats_factor(const double *above, size_t above_count, const double *below,
                             size_t below_count, double risk, double *room);

/* The t beyond which, on either side, Student's distribution lies with this chance. */
double stats_student_bound(double risk, int degrees);

/* How far, as a share, the further end of an interval is from its value. */
double stats_uncertainty(struct estimate estimate);

#endif
