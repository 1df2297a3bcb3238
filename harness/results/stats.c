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

double stats_plain_median(double *values, size_t count)
{
    stats_sort(values, count);
    return stats_quantile(values, count, 0.5);
}

/* The number of samples below the true median is binomial, with p = 1/2. The k-th smallest sample
 * lies above the median exactly when fewer than k samples lie below it, so the risk on each side is
 * a tail of that distribution.
 *
 * For repeated looks, the rule is from Robbins (1970): among n samples, a count of k is ruled out
 * once (n+1) times its chance is below the risk. The reciprocal of that product is a martingale
 * that starts at 1, so the chance that it ever reaches 1/risk is at most the risk. */
size_t stats_interval_rank(size_t count, struct confidence confidence)
{
    double log_chance = -(double)count * log(2), tail = 0;
    size_t k = 0;
    for (; 2 * k < count; k++) {
        tail += exp(log_chance);
        if (confidence.repeated_looks ? (double)(count + 1) * exp(log_chance) >= confidence.risk
                                      : tail > confidence.risk / 2)
            break;
        log_chance += log((double)(count - k) / (double)(k + 1));
    }
    return k;
}

struct estimate stats_median(double *values, size_t count, struct confidence confidence)
{
    double median = stats_plain_median(values, count);
    size_t k = stats_interval_rank(count, confidence);
    return (struct estimate){median, k ? values[k - 1] : NAN, k ? values[count - k] : NAN};
}

/* Returns the chance that Student's t lies beyond -t or +t. It uses the finite series that exists
 * for a whole number of degrees of freedom. */
static double student_tail(double t, int degrees)
{
    double angle = atan(t / sqrt(degrees)), cosine = cos(angle);
    double term = degrees % 2 ? cosine : 1, sum = degrees > 1 ? term : 0;
    for (int power = degrees % 2 + 2; power <= degrees - 2; power += 2)
        sum += term *= cosine * cosine * (power - 1) / power;
    return 1 - (degrees % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum);
}

/* Inverts student_tail by bisection. */
double stats_student_bound(double risk, int degrees)
{
    enum { AS_GOOD_AS_NORMAL = 500 };
    degrees = degrees < AS_GOOD_AS_NORMAL ? degrees : AS_GOOD_AS_NORMAL;
    double low = 0, high = 1e9;
    while (high - low > 1e-7 * high) {
        double middle = (low + high) / 2;
        if (student_tail(middle, degrees) > risk)
            low = middle;
        else
            high = middle;
    }
    return high;
}

double stats_uncertainty(struct estimate estimate)
{
    return fmax(estimate.high - estimate.value, estimate.value - estimate.low) / estimate.value;
}
