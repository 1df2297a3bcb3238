/* From sweeps to cases. */
#ifndef HARNESS_SUITE_H
#define HARNESS_SUITE_H

#include "harness/experiment/request.h"
#include "harness/sweep.h"

/* The suites' names, ended by NULL. */
extern const char *const suite_names[];

int suite_trials(enum suite suite);

struct suite_choice {
    enum suite suite;
    const char *strategies; /* as for --strategy */
    /* Optional: whether the cases of one sweep can be left out. */
    bool (*is_measured)(const void *context, const struct results *cases);
    const void *context;
};

/* Adds the cases behind the figures. Returns an exit status. */
int suite_add(struct experiment *experiment, const struct suite_choice *choice);

/* Sets the request's lists for what the sweep fixes, and for what it runs along in that suite. */
void sweep_set_lists(const struct sweep *sweep, enum suite suite, struct request *request);

#endif
