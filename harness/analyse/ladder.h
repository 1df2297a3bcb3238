/* The search for break-even points. It climbs a ladder of sizes, four times apart, until each
 * strategy has clearly won; measures at each point that the ladder suggests; and then checks either
 * side of the result, which does not change it. Functions return an exit status. */
#ifndef HARNESS_LADDER_H
#define HARNESS_LADDER_H

#include "harness/analyse/breakeven.h"
#include "harness/experiment/request.h"

/* Adds the first cases, of every sweep for `breakeven` that the request's workloads have. */
int ladder_begin(struct experiment *experiment, struct request *request);

/* Measures the cases that were added since its last call. This is experiment_run, except in tests.
 */
typedef int measure_function(struct experiment *experiment);

/* Measures the cases of ladder_begin, and then all the others that the search needs. It sets
 * `findings` even after an interruption. */
int ladder_search(struct experiment *experiment, measure_function *measure,
                  struct findings *findings);

#endif
