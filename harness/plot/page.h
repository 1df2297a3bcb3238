/* The two kinds of report. Both return an exit status. */
#ifndef HARNESS_PAGE_H
#define HARNESS_PAGE_H

#include "harness/plot/gnuplot.h"

/* For one build on one machine, in order of the questions that it answers. The figures are drawn.
 */
int page_write(const char *path, const struct results *catalogue, const struct plotter *plotter);

/* For several, side by side. It draws its own figures. */
int across_page_write(const char *path, const struct results *catalogues, int count,
                      struct plotter *plotter);

#endif
