/* From samples to medians, intervals and speed-ups. */
#ifndef HARNESS_SUMMARY_H
#define HARNESS_SUMMARY_H

#include "harness/results/results.h"

/* Works out the summary of every case from its samples; or of some, which must include all that do
 * the same work. */
void results_summarise(struct results *results);
void results_summarise_some(struct results *results, const int *indexes, int count);

/* How far, as a share, the truth may lie from a summarised case's speed-up, or from its median if
 * it has no speed-up. 0 for a baseline. */
double record_uncertainty(const struct record *record);

/* The speed-up to act on: that by total time where it disagrees with the median's. */
struct estimate record_speedup(const struct record *record);

#endif
