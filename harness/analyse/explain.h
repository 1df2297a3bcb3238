/* Where each case's time went, in a table, in a sentence, and as CSV. */
#ifndef HARNESS_EXPLAIN_H
#define HARNESS_EXPLAIN_H

#include "harness/base/table.h"
#include "harness/results/results.h"

/* Whether the case has its four shares, from summary.of_trials[METRIC_SHARES] onward. */
bool record_is_explained(const struct record *record);

/* Names the largest loss, and what to try. The caller frees it. */
char *explain_sentence(const struct record *record);

void explain_print(FILE *out, const struct results *results, enum table_style style);
void explain_write_csv(FILE *out, const struct results *results);

#endif
