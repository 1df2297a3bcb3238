/* Chooses the cases that `bench breakeven` measures. The search for a break-even point has three
 * stages:
 *
 * 1. It climbs a ladder of sizes, each four times the last, until the strategy has clearly won.
 *
 * 2. It measures once more at the point that the ladder suggests, which gives the final point.
 *
 * 3. It measures at a quarter of that point and at four times it. This only checks the point, and
 * does not move it.
 *
 * The functions return an exit status. */
#ifndef HARNESS_LADDER_H
#define HARNESS_LADDER_H

#include "harness/analyse/breakeven.h"
#include "harness/experiment/request.h"

/* Adds the first cases of every `for_breakeven` sweep that the requested workloads have. */
int ladder_begin(struct experiment *experiment, struct request *request);

/* Measures the cases that were added since its last call. This is experiment_run, except in tests.
 */
typedef int measure_function(struct experiment *experiment);

/* Measures the cases of ladder_begin, and then all the others that the search needs. It sets
 * `findings` even after an interruption. */
int ladder_search(struct experiment *experiment, measure_function *measure,
                  struct findings *findings);

#endif
