/* Starts a trial's process, and gives it its turns. */
#ifndef HARNESS_LAUNCH_H
#define HARNESS_LAUNCH_H

#include "harness/experiment/rounds.h"
#include "support/progress.h"

/* The parent's handle on a trial. It must not move once the trial has started. */
struct live_trial {
    struct trial_request request;
    struct trial_report *report; /* if the trial has ended unfinished, `fault` says why */
    struct child child;
    int report_fd;
    enum trial_state state;
};

/* Runs a trial until it first pauses, or ends. Meanwhile `progress`, unless NULL, is kept drawn. */
void trial_start(struct live_trial *trial, const struct trial_request *request,
                 struct progress *progress);

/* Runs a paused trial until it pauses again, or ends. */
void trial_take_turn(struct live_trial *trial, struct trial_turn turn);

/* Returns how many turns suit a trial that has warmed up. */
int trial_wanted_turns(const struct live_trial *trial);

/* Kills the trial if it is paused, and frees its report. It does nothing to a zeroed handle. */
void trial_free(struct live_trial *trial);

#endif
