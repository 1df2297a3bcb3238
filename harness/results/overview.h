/* Prints the table that a benchmark ends with. */
#ifndef HARNESS_OVERVIEW_H
#define HARNESS_OVERVIEW_H

#include "harness/results/results.h"
#include "support/table.h"

/* Prints a section for each piece of work, with a row for each case. Beneath that, it prints one
 * sentence on what the table means, and the footnotes that apply. As text, all of it fits a
 * terminal, unless `wide` asks for every column. HTML gets no sentence, because the report gives
 * its own answers. */
void overview_print(FILE *out, const struct results *results, enum table_style style, bool wide);

/* Prints a note on the round trip between CPUs, if some case's runs are short enough to depend on
 * it. overview_print prints this note itself. */
void put_round_trip(FILE *out, const struct results *results, enum table_style style);

/* Words a case's speed-up, for example as "1.90x faster +/-1.2%" or "baseline". */
struct phrase speedup_phrase(const struct record *record);

/* Words an interval as "1.20 us to 1.31 us", using `word` for each end. Returns "-" if there is no
 * interval. */
struct phrase interval_phrase(struct estimate estimate, struct phrase (*word)(double));

#endif
