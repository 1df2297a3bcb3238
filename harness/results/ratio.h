/* Estimates how many times longer case `a` takes than case `b`, by pairing the trials that ran in
 * the same round. Both cases must have been summarised.
 *
 * A round that time-outs leave without a ratio leaves the whole comparison without one, since
 * dropping only that round would flatter the slower case. */
#ifndef HARNESS_RATIO_H
#define HARNESS_RATIO_H

#include "harness/results/results.h"

/* Returns the ratio of typical runs. Within a round, each run of `a` is divided by each run of `b`
 * in the same turn, and the median of those is the round's ratio. The result is the median over the
 * rounds. */
struct estimate ratio_of_medians(const struct record *a, const struct record *b,
                                 struct confidence confidence);

/* Returns the median ratio of the trials' first runs, which include the strategy's start-up. */
struct estimate ratio_of_first_runs(const struct record *a, const struct record *b);

/* Returns the ratio of the mean times, in which every stall counts, with Student's interval. If `b`
 * is NULL, it returns the mean time of `a`. The interval reflects only the stalls that were
 * measured. */
struct estimate ratio_of_totals(const struct record *a, const struct record *b, double risk);

/* Returns the ratio of the mean times, leaving out the `left_out` rounds in which `b` was slowest.
 * Returns NAN if no round is left. */
double ratio_without_slowest_rounds(const struct record *a, const struct record *b, int left_out);

#endif
