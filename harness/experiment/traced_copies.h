/* A case that is to be explained is measured beside a copy of itself whose runs are traced. The two
 * take turns with the baseline, and the copy is gone again before anything is reported. */
#ifndef HARNESS_TRACED_COPIES_H
#define HARNESS_TRACED_COPIES_H

#include "harness/experiment/experiment.h"

/* Adds them after the cases that are waiting to be measured. */
void traced_copies_add(struct experiment *experiment);

/* Gives each trial of an explained case its shares, and takes the copies out. The results must be
 * summarised before, and again after. */
void traced_copies_fold(struct experiment *experiment);

#endif
