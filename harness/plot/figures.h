/* The figures. Each is drawn only if the catalogue has data for it. */
#ifndef HARNESS_FIGURES_H
#define HARNESS_FIGURES_H

#include "harness/plot/gnuplot.h"
#include "harness/results/results.h"

void figures_draw(struct plotter *plotter, const struct results *catalogue);

/* Traces a check with each strategy, here and now, and draws a typical run of each. Without
 * `measure`, it only removes such figures. */
void timelines_draw(struct plotter *plotter, const struct results *catalogue, bool measure);

#endif
