/* The ways in which workers can share a counter. `count` in tally.c shows each in a few lines. */
#ifndef WORKLOADS_TALLY_H
#define WORKLOADS_TALLY_H

#include "harness/results/axis.h"

enum { DEFAULT_TALLY_ITEMS = 10000 };

enum sync {
    SYNC_LOCAL,
    SYNC_PADDED,
    SYNC_PACKED,
    SYNC_ATOMIC,
    SYNC_SPIN,
    SYNC_MUTEX,
    SYNC_SEM,
    SYNC_NONE
};

extern const struct axis sync_axis;

#endif
