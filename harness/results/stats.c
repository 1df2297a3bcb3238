#include "harness/results/stats.h"

#include <stdlib.h>

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double stats_mean(const double *values, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return count ? total / (double)count : NAN;
}

void stats_sort(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
}

double stats_quantile(const double *sorted, size_t count, double q)
{
    if (count == 0)
        return NAN;
    double place = q * (double)(count - 1), share = place - floor(place);
    size_t below = (size_t)place;
    return share == 0 ? sorted[below] : (1 - share) * sorted[below] + share * sorted[below + 1];
}

/* The number of samples below the median is binomial with p = 1/2. The k-th smallest lies above the
 * median when fewer than k are below it, and the other side mirrors that. */
size_t stats_interval_rank(size_t count, double risk)
{
    double log_chance = -(double)count * log(2), tail = 0;
    size_t k = 0;
    for (; k < count && (tail += exp(log_chance)) <= risk / 2; k++)
        log_chance += log((double)(count - k) / (double)(k + 1));
    return k;
}

struct estimate stats_median(double *values, size_t count, double risk)
{
    stats_sort(values, count);
    size_t k = stats_interval_rank(count, risk);
    return (struct estimate){stats_quantile(values, count, 0.5), k ? values[k - 1] : NAN,
                             k ? values[count - k] : NAN};
}
