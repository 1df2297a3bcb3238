/* Has another build of the benchmark launch trials, for `compare --against`. It uses only the
 * command line, the result files and `serve`, which every release keeps. */
#ifndef HARNESS_OTHER_BUILD_H
#define HARNESS_OTHER_BUILD_H

#include "harness/experiment/serve.h"

/* Start from {.program}. The struct must not move. */
struct other_build {
    const char *program;
    struct mailbox *mailbox; /* NULL unless the build is serving */
    struct child child;
};

/* Starts `serve` with the options, which end with NULL, and loads the list of its cases. The build
 * goes on serving until other_build_end. Returns an exit status. */
int other_build_serve(struct other_build *build, const char *const *options, struct results *cases);

/* These do for a trial of the other build what trial_start and trial_take_turn do. They copy its
 * samples to the trial's report. If the build stops serving, they say so, and the trial counts as
 * interrupted. */
void other_build_start_trial(struct live_trial *trial);
void other_build_take_turn(struct live_trial *trial);

/* Ends the serving. It does nothing to a build that is not serving. */
void other_build_end(struct other_build *build);

#endif
