/* The text of the three result files. A failed write shows in ferror. */
#ifndef HARNESS_WRITE_H
#define HARNESS_WRITE_H

#include <stdio.h>

#include "harness/results/results.h"

void results_write_runs(FILE *out, const struct results *results);
void results_write_summary(FILE *out, const struct results *results);
void results_write_json(FILE *out, const struct results *results);

#endif
