/* The table that a benchmark ends with. */
#ifndef HARNESS_OVERVIEW_H
#define HARNESS_OVERVIEW_H

#include "harness/base/table.h"
#include "harness/results/results.h"

/* A section for each piece of work, a row for each case, and the notes that they call for. */
void overview_print(FILE *out, const struct results *results, enum table_style style);

/* "1.90x faster +/-1.2%", "baseline", and so on. */
struct phrase speedup_phrase(const struct record *record);

/* "1.20 us to 1.31 us", with `word` wording each end; "-" where there is no interval. */
struct phrase interval_phrase(struct estimate estimate, struct phrase (*word)(double));

#endif
