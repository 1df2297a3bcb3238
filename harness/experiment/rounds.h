/* The order in which an experiment's trials run. */
#ifndef HARNESS_ROUNDS_H
#define HARNESS_ROUNDS_H

#include "harness/experiment/experiment.h"

/* Measures the records from `experiment->measured` onward, whose inputs must be made. */
void rounds_run(struct experiment *experiment);

#endif
