/* From sweeps to cases. Functions that return int give an exit status. */
#ifndef HARNESS_SUITE_H
#define HARNESS_SUITE_H

#include "harness/measure/request.h"
#include "harness/sweep.h"

/* The suites' names, ended by NULL. */
extern const char *const suite_names[];

int suite_trials(enum suite suite);

/* Adds the cases behind all the figures. */
int suite_add(struct experiment *experiment, enum suite suite);

/* Sets the request's lists for what the sweep fixes, and for what it runs along in that suite. */
void sweep_set_lists(const struct sweep *sweep, enum suite suite, struct request *request);

#endif
