/* A case that is to be explained is measured beside a twin of itself whose runs are traced. The two
 * take turns with the baseline, and the twin is gone again before anything is reported. */
#ifndef HARNESS_TWINS_H
#define HARNESS_TWINS_H

#include "harness/measure/experiment.h"

/* Adds them after the cases that are waiting to be measured. */
void twins_add(struct experiment *experiment);

/* Gives each trial of an explained case its shares, and takes the twins out. The results must be
 * summarised before, and again after. */
void twins_fold(struct experiment *experiment);

#endif
