/* From samples to medians, intervals and speed-ups. */
#ifndef HARNESS_SUMMARY_H
#define HARNESS_SUMMARY_H

#include "harness/results/results.h"

/* Works out the summary of every case from its samples. */
void results_summarise(struct results *results);

/* The median of the ratios of a's trials to b's, paired by round. Both must be summarised. */
struct estimate record_ratio(const struct record *a, const struct record *b, double risk);

#endif
