/* The figures. Each is drawn only if the catalogue has data for it. */
#ifndef HARNESS_FIGURES_H
#define HARNESS_FIGURES_H

#include "harness/analyse/curve.h"
#include "harness/measure/trial.h"
#include "harness/plot/gnuplot.h"

void figures_draw(struct plotter *plotter, const struct results *catalogue);

/* Draws a traced run of a strategy. With no report, it only removes an older such figure. */
void timeline_draw(struct plotter *plotter, const struct results *catalogue,
                   const struct sweep *sweep, const char *strategy,
                   const struct trial_report *report);

/* What tells a curve from the others of its sweep. The caller frees it. */
char *curve_name(const struct curve *curve, const struct sweep *sweep);

/* These write a figure's data, and say whether there is enough to draw. */
bool put_rows(struct gnuplot_input *input, const struct sweep *sweep, const struct curves *curves);
bool put_lines(struct gnuplot_input *input, const struct figure *figure, const struct sweep *sweep,
               const struct curves *curves);

#endif
