/* Writes the report, which is one self-contained HTML file. */
#ifndef HARNESS_PAGE_H
#define HARNESS_PAGE_H

#include "harness/plot/gnuplot.h"

/* Writes the report on the catalogues that catalogues_load gave. For one build, it has a section
 * for each question that the results answer, and the plotter must already have drawn the figures.
 * For several, it gives the advice of each, and draws and compares their times.
 *
 * This reports its own failure, and returns an exit status. After a failure, the page may lack a
 * figure. */
int page_write(const char *path, const GArray *catalogues, struct plotter *plotter);

#endif
