/* Finds why measured cases are slow or wrong, by running their loop again with one thing changed.
 * The experiments are measured apart, and add nothing to the results. */
#ifndef HARNESS_DIAGNOSE_H
#define HARNESS_DIAGNOSE_H

#include "harness/analyse/causes.h"
#include "harness/experiment/experiment.h"

/* Fills in a diagnosis for each of `count` records of the experiment, from number `first` on. The
 * cases should have been explained, so that they have their shares. An experiment that cannot be
 * run is skipped with a note. Ctrl-C sets `interrupted`, and leaves the rest unrun. */
void diagnose(struct experiment *experiment, int first, int count, struct diagnosis *diagnoses);

#endif
