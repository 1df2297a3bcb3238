/* One typical run of a case, with who did what and when. */
#ifndef HARNESS_TRACED_H
#define HARNESS_TRACED_H

#include "harness/sweep.h"
#include "harness/trial/trial.h"

/* Traces a strategy on the work that the sweep fixes, here and now. Returns an exit status. The
 * caller frees the trial. */
int trace_strategy(const struct schema *schema, const struct sweep *sweep, const char *strategy,
                   struct live_trial *trial);

#endif
