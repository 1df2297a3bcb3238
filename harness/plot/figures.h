/* The figures. Each is drawn only if there are data for it. */
#ifndef HARNESS_FIGURES_H
#define HARNESS_FIGURES_H

#include "harness/plot/gnuplot.h"
#include "harness/trial/trial.h"

/* Removes every figure that any of these may have drawn before. */
void figures_remove(const struct plotter *plotter, const struct schema *schema);

/* Those that the sweeps declare. */
void figures_draw(struct plotter *plotter, const struct results *catalogue);

/* The cases that the user chose: curves along whatever varied in an invocation, and rows for the
 * rest.
 */
void own_figures_draw(struct plotter *plotter, const struct results *catalogue);

/* A stacked bar for each case that was to be explained. */
void shares_draw(struct plotter *plotter, const struct results *results, const char *name);

/* A traced run of a case of the sweep. */
void timeline_draw(struct plotter *plotter, const struct sweep *sweep,
                   const struct trial_report *report);

#endif
