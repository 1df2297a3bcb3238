/* Decides the order in which trials run, so that a machine whose speed drifts treats all alike.
 *
 * Cases that are to be compared form a group. A round has one trial of every case. It goes through
 * the groups in a random order, and the trials of a group are alive together and take turns. */
#ifndef HARNESS_ROUNDS_H
#define HARNESS_ROUNDS_H

#include "harness/experiment/headroom.h"
#include "harness/experiment/launch.h"
#include "libsudoku/random.h"

struct scheduler {
    struct sudoku_random random;
    struct headroom limits; /* the room that all the trials have to share */
    bool interrupted;       /* once a trial is interrupted, nothing more is run */
};

/* Runs the trials of one group's round, of which the first is the one that the others are compared
 * with. It reorders them, and returns how many it started: those come first. An interruption may
 * leave some of them paused. */
int round_run(struct scheduler *scheduler, struct live_trial *trials, int count);

#endif
