/* The search for break-even points. It climbs a ladder of sizes, four times apart, until each
 * strategy has clearly won; measures at each point that the ladder suggests; and then checks either
 * side of the result, which does not change it. Functions return an exit status. */
#ifndef HARNESS_LADDER_H
#define HARNESS_LADDER_H

#include "harness/analyse/breakeven.h"
#include "harness/experiment/request.h"

/* Adds the first cases, of every sweep for `breakeven` that the request's workloads have. */
int ladder_begin(struct experiment *experiment, struct request *request);

/* Measures those, and all the rest. `findings` is set even after an interruption. */
int ladder_search(struct experiment *experiment, struct findings *findings);

#endif
