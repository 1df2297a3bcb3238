/* How a fixed total of work is spread over tasks. */
#ifndef WORKLOADS_SKEW_H
#define WORKLOADS_SKEW_H

#include <stdint.h>

#include "harness/results/axis.h"

enum skew {
    SKEW_EVEN,
    SKEW_RAMP, /* rising in a line from nothing */
    SKEW_TAIL, /* a few tasks, chosen by the seed, hold four fifths of it */
};

extern const struct axis skew_axis;

/* Fills in the steps of each task, which add up to exactly `tasks` times `mean`. */
void skew_spread(enum skew skew, int64_t mean, uint64_t seed, int tasks, int64_t *steps);

#endif
