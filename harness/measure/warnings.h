/* Reasons to doubt a result, each with what to do about it. */
#ifndef HARNESS_WARNINGS_H
#define HARNESS_WARNINGS_H

#include "harness/measure/experiment.h"

/* An array of sentences, for an experiment that has run and has its context. */
json_t *warnings_find(const struct experiment *experiment);

/* Time on our CPUs that neither this process nor its children had, and that was not idle. Only the
 * difference of two readings means anything. */
double others_cpu_seconds(void);

#endif
