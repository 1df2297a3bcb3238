/* Inside a trial: which runs are timed, and which only warm it up. */
#ifndef HARNESS_SAMPLING_H
#define HARNESS_SAMPLING_H

#include "harness/trial/stopwatch.h"

/* Times the first run, warms up, and takes the samples in their turns. The team and one instance
 * must be open. False if the trial cannot go on. */
bool take_all_samples(struct runner *runner);

#endif
