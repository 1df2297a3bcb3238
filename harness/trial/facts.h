/* What really took effect in a trial, as against what was asked for. */
#ifndef HARNESS_FACTS_H
#define HARNESS_FACTS_H

#include "harness/trial/trial.h"

/* In the trial: runs one more job, in which each worker looks at its own CPU mask. */
void facts_gather(struct trial_facts *facts, struct team *team, const struct bench_case *asked);

/* In the parent: adds the threading libraries and their settings to a context, which may be NULL.
 */
void facts_record(const struct trial_facts *facts, const struct bench_case *asked, json_t *context);

#endif
