/* The cases behind the figures. */
#ifndef HARNESS_SUITE_H
#define HARNESS_SUITE_H

#include "harness/measure/experiment.h"

enum suite { SUITE_QUICK, SUITE_FULL };

/* Their names, ended by NULL. */
extern const char *const suite_names[];

int suite_trials(enum suite suite);
int suite_add(struct experiment *experiment, enum suite suite);

/* "1,2,4,6": the powers of two below the number of CPUs, and that number. */
struct phrase thread_ladder(void);

#endif
