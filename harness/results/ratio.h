/* How much longer one case takes than another that ran in the same rounds. Both must be summarised.
 * A time-out leaves no ratio, since leaving out only its round would flatter the slower side. */
#ifndef HARNESS_RATIO_H
#define HARNESS_RATIO_H

#include "harness/results/results.h"

/* The median over rounds of a round's ratio. That is the median, over all its turns, of the ratios
 * of a's runs to b's runs in the same turn.
 */
struct estimate ratio_of_medians(const struct record *a, const struct record *b,
                                 struct confidence confidence);

/* The ratio of their mean times, so that every stall counts. With `b` NULL, the mean time of `a`.
 */
struct estimate ratio_of_totals(const struct record *a, const struct record *b, double risk);

#endif
