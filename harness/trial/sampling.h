/* Decides which of a trial's runs are timed, and which only warm it up. */
#ifndef HARNESS_SAMPLING_H
#define HARNESS_SAMPLING_H

#include "harness/trial/stopwatch.h"

/* Times the first run, warms up, takes the samples in their turns, and fills in the report's
 * `trial`. The team and one instance must be open. Returns false if the trial could not finish. */
bool take_all_samples(struct stopwatch *watch);

#endif
