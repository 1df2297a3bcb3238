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

/* The state of the loop. */
struct tally;

/* Returns the loop, with the parameters for the trial's case. */
struct loop_code tally_code(const struct trial_setup *setup);

/* Makes the next run stop once that many seconds have passed from now. 0 means no limit. */
void tally_set_timeout(struct tally *tally, double seconds);

/* Marks the sample if the last run timed out, and otherwise gives it the share of the updates that
 * a race lost. */
void tally_fill_sample(const struct tally *tally, struct sample *sample);

#endif
