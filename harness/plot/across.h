/* Sets builds side by side, for the report on several of them. Here a "build" is one build on one
 * machine, and a "work" is a group of cases that differ only in their strategy and how it is run.
 */
#ifndef HARNESS_ACROSS_H
#define HARNESS_ACROSS_H

#include <stdio.h>

#include "harness/plot/gnuplot.h"

/* Returns the newest record of each case in each of the catalogues, as results in which a record's
 * `source` is the index of its build. They are sorted as a catalogue is, and source_name says
 * what sets a build apart. The caller releases the results with results_free. */
struct results builds_merge(const GArray *catalogues);

/* Draws the works that several builds measured, with a row for each build under each strategy.
 * Returns a sentence on how the builds differ in the first of them. The caller frees it. */
char *builds_draw(struct plotter *plotter, const struct results *builds);

/* Prints an HTML table of every case in every build. */
void builds_print(FILE *out, const struct results *builds);

#endif
