/* Reports where each case's time went. harness/results/shares.h defines the four shares. */
#ifndef HARNESS_EXPLAIN_H
#define HARNESS_EXPLAIN_H

#include "harness/analyse/diagnose.h"
#include "support/table.h"

/* Returns whether the case has its four shares. They start at summary.of_trials[METRIC_SHARES]. */
bool record_is_explained(const struct record *record);

/* Prints a table of shares for each piece of work, and then the causes of each case.
 * `diagnoses` has one for each record. */
void explain_print(FILE *out, const struct results *results, const struct diagnosis *diagnoses,
                   enum table_style style);

/* Writes NAME.explain.csv, which docs/results.md describes. */
void explain_write_csv(FILE *out, const struct results *results, const struct diagnosis *diagnoses);

#endif
