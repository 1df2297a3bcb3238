/* Decides the order in which trials run, so that a machine whose speed drifts treats all alike.
 *
 * Cases that are to be compared form a group. A round has one trial of every case. It goes through
 * the groups in a random order, and the trials of a group are alive together and take turns.
 *
 * This file knows a case only by a number, and runs nothing itself. A benchmark (experiment.c) and
 * a comparison of two builds (paired_builds.c) each supply the hooks that do. */
#ifndef HARNESS_ROUNDS_H
#define HARNESS_ROUNDS_H

#include "harness/experiment/headroom.h"
#include "harness/trial/trial.h"

struct group {
    int count;
    int *cases;         /* the first is the one that the others are compared with */
    int planned_rounds; /* for the progress bar; the hooks decide when the group really ends */
    int next_look;      /* see group_look_is_due */
    bool done;          /* set by rounds_run once `choose` has chosen no case */
};

enum trial_state {
    TRIAL_ENDED,
    TRIAL_PAUSED,
    TRIAL_INTERRUPTED, /* no more trials or turns may follow */
};

/* What a trial takes of the system's limits. */
struct trial_size {
    int threads;      /* the most that it has at once, counting each process as one */
    double memory_kb; /* 0 if that is not yet known */
};

/* What is known of a trial once it has warmed up. */
struct started_trial {
    enum trial_state state;
    int wanted_turns;
    struct trial_size size;
};

/* Each hook gets the context that rounds_run was given. Rounds count from 0. */
struct round_hooks {
    /* Lists in `chosen` the cases that get a trial in this round, in the group's order, and returns
     * how many there are. */
    int (*choose)(void *context, struct group *group, int round, int *chosen);
    /* Starts a trial, and lets it run until it pauses or ends. */
    struct started_trial (*start)(void *context, int index, int round, bool takes_turns);
    enum trial_state (*take_turn)(void *context, int index, struct trial_turn turn);
    /* Optional: collects the trials of a group's round, and ends any that an interruption left
     * paused. */
    void (*collect)(void *context, const int *indexes, int count, int round);
    /* Optional, but give both or neither: these return the expected size of a case's next trial,
     * and the room that all the trials have to share. */
    struct trial_size (*expected_size)(void *context, int index);
    struct headroom (*headroom)(void *context);
};

struct progress;

/* Runs rounds until every group is done, or a trial is interrupted. */
void rounds_run(const struct round_hooks *hooks, void *context, struct group *groups, int count,
                uint64_t seed, struct progress *progress);

/* For a `choose` that goes on until an interval is narrow enough: returns whether to work the
 * interval out in this round. That reads every sample, so it is done ever less often. */
bool group_look_is_due(struct group *group, int round);

#endif
