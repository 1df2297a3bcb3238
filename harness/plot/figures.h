/* Decides which figures a report has, and which cases each one shows.
 *
 * A figure is drawn only if there are data for it, and is then added to the plotter's list. A
 * failure is reported, and stored in `plotter->status`. */
#ifndef HARNESS_FIGURES_H
#define HARNESS_FIGURES_H

#include "harness/plot/gnuplot.h"
#include "harness/trial/trial.h"

/* Draws the figures that the sweeps declare, and then the cases that the user chose. Where a number
 * varied within an invocation, those become curves along that number. Each of the others becomes a
 * row. */
void figures_draw(struct plotter *plotter, const struct results *catalogue);

/* Draws the figure `name`, with a stacked bar for each case whose time was split into shares.
 * Returns whether it drew one. */
bool shares_draw(struct plotter *plotter, const struct results *results, const char *name);

/* Draws what each thread did during the traced run in `report`, which is of a case of `sweep`. */
void timeline_draw(struct plotter *plotter, const struct sweep *sweep,
                   const struct trial_report *report);

#endif
