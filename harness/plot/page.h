/* Writes the two kinds of HTML report. Both functions report their own failures and return an exit
 * status. After a failure, any older file at `path` is unchanged. */
#ifndef HARNESS_PAGE_H
#define HARNESS_PAGE_H

#include "harness/plot/gnuplot.h"

/* Writes the report on one build and machine, with a section for each question that the results
 * answer. The plotter must already have drawn the figures. */
int page_write(const char *path, const struct results *catalogue, struct plotter *plotter);

/* Writes the report that sets `count` builds or machines side by side. It draws its own figures. */
int across_page_write(const char *path, const struct results *catalogues, int count,
                      struct plotter *plotter);

#endif
