/* The ways in which workers can share a counter. `count` in tally.c shows each in a few lines. */
#ifndef WORKLOADS_TALLY_H
#define WORKLOADS_TALLY_H

#include "workloads/loop_state.h"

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

/* Returns the trial's tally in the form of a user's loop, so that it can be probed in the same way.
 */
struct loop_code tally_as_loop(const struct trial_setup *setup);

#endif
