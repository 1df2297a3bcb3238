/* Measures the two sides of a comparison as one experiment, in which each new case takes turns with
 * the same old case. The old side is another loop, or another build. */
#ifndef HARNESS_PAIRED_H
#define HARNESS_PAIRED_H

#include "harness/analyse/compare.h"
#include "harness/experiment/experiment.h"

/* Says for how long the pairs are measured. */
struct stopping_rule {
    struct judging how; /* with `repeated_looks`, a pair goes on until its verdict is clear */
    double budget;      /* seconds for each pair; 0 for no limit, and NAN for the default */
};

/* The experiment must hold the new side's cases, and after them the `old_count` cases of the old
 * side. This pairs the cases that are the same but for the path of their loop. It returns the index
 * among the old cases for each new one, or -1. The caller frees the array. */
int *paired_match(struct experiment *experiment, int old_count);

/* Measures the pairs. A case that only the new side has gets one round, which shows whether it
 * works. Returns an exit status. */
int paired_measure(struct experiment *experiment, struct stopping_rule rule);

#endif
