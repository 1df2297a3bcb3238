/* The statistics behind every figure. Most are order statistics, which assume only that samples are
 * independent, and nothing about their distribution. A result that cannot be known is NAN. */
#ifndef HARNESS_STATS_H
#define HARNESS_STATS_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* A value, with the two ends of its confidence interval. */
struct estimate {
    double value, low, high;
};

#define NO_ESTIMATE ((struct estimate){NAN, NAN, NAN})

double stats_mean(const double *values, size_t count);
void stats_sort(double *values, size_t count);

/* Returns the quantile `q` of sorted values, interpolated as NumPy and R do by default. Pass a
 * time-out as INFINITY. */
double stats_quantile(const double *sorted, size_t count, double q);

/* Sorts `values`, and returns their median without an interval. */
double stats_plain_median(double *values, size_t count);

/* Says how sure an interval must be. */
struct confidence {
    double risk; /* the chance that the interval misses the true value */
    /* Set this if the interval is worked out again after every sample, to decide when to stop.
     * `risk` is then the chance that any of those intervals misses. */
    bool repeated_looks;
};

/* Returns the largest k such that the true median lies between the k-th smallest and the k-th
 * largest of `count` samples, with that confidence. Returns 0 if there are too few samples. */
size_t stats_interval_rank(size_t count, struct confidence confidence);

/* Sorts `values`, and returns their median with the interval of stats_interval_rank. */
struct estimate stats_median(double *values, size_t count, struct confidence confidence);

/* Returns the two-sided critical value of Student's t distribution, for that risk and those degrees
 * of freedom. */
double stats_student_bound(double risk, int degrees);

/* Returns the distance from the value to the further end of its interval, as a fraction of the
 * value. */
double stats_uncertainty(struct estimate estimate);

#endif
