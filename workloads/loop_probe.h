/* Runs a loop with one thing changed, as enum probe_kind lists. harness/analyse/diagnose.c chooses
 * the probes, and reads their figures. The loop is a user's, or the built-in tally. */
#ifndef WORKLOADS_LOOP_PROBE_H
#define WORKLOADS_LOOP_PROBE_H

#include "harness/workload.h"

/* It has only the hooks that run in a trial. */
extern const struct workload loop_probe;

#endif
