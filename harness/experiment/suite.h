/* Turns the sweeps that workloads declare into cases to measure. */
#ifndef HARNESS_SUITE_H
#define HARNESS_SUITE_H

#include "harness/experiment/launch.h"
#include "harness/experiment/request.h"
#include "harness/sweep.h"

/* The suites' names, ended by NULL. */
extern const char *const suite_names[];

/* Returns the number of trials that each case of the suite gets. */
int suite_trials(enum suite suite);

struct suite_choice {
    enum suite suite;
    const char *strategies; /* as for --strategy */
    /* Optional: returns whether these cases, which make up one sweep, have results already. */
    bool (*is_measured)(const void *context, const struct results *cases);
    const void *context;
};

/* Adds the cases behind the figures. Returns an exit status. */
int suite_add(struct experiment *experiment, const struct suite_choice *choice);

/* Sets the request's lists for what the sweep fixes, and for what it runs along in that suite. */
void sweep_set_lists(const struct sweep *sweep, enum suite suite, struct request *request);

/* Traces a strategy on the work that the sweep fixes. The trial's report then has the spans of a
 * typical run. The caller frees the trial. Returns an exit status. */
int trace_strategy(const struct schema *schema, const struct sweep *sweep, const char *strategy,
                   struct live_trial *trial);

#endif
