/* Order statistics. They assume nothing about the shape of a distribution, only that its samples
 * are independent. NAN stands for what cannot be known. */
#ifndef HARNESS_STATS_H
#define HARNESS_STATS_H

#include <math.h>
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

/* The largest k such that the k-th smallest and k-th largest of `count` samples miss the true
 * median with a chance of at most `risk`; 0 if there is none. */
size_t stats_interval_rank(size_t count, double risk);

/* Sorts `values`, and gives their median with that interval. */
struct estimate stats_median(double *values, size_t count, double risk);

#endif
