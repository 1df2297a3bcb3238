/* Turns samples into medians, intervals and speed-ups. */
#ifndef HARNESS_SUMMARY_H
#define HARNESS_SUMMARY_H

#include "harness/results/results.h"

/* Works out the summary of every case from its samples. */
void results_summarise(struct results *results);

/* Does the same for the `count` cases in `indexes`. With each case, the list must hold all the
 * others that do the same work. */
void results_summarise_some(struct results *results, const int *indexes, int count);

/* Returns the stats_uncertainty of a summarised case's speed-up, or of its median if it has no
 * baseline. Returns 0 for a baseline, a racy case and one over the quota, which have no interval to
 * narrow. */
double record_uncertainty(const struct record *record);

/* Returns the speed-up that advice should follow. That is the sustained one if the case has
 * CAVEAT_STALLS, and otherwise that of the medians. */
struct estimate record_speedup(const struct record *record);

#endif
