/* Turns curves of measurements into figures of lines, rows or stacked bars. A curve is drawn as a
 * line, or else as one row for each of its points. */
#ifndef HARNESS_CHART_H
#define HARNESS_CHART_H

#include "harness/analyse/curve.h"
#include "harness/plot/gnuplot.h"

/* Draws named curves, whose points lie `along` an axis. That is NULL if each curve is a single
 * case. If they are too many for one figure, it draws NAME, NAME-2 and so on. If they have too
 * little to show, it draws nothing. A failure is reported, and stored in `plotter->status`. */
void chart_draw(struct plotter *plotter, struct placed_figure placed, const struct axis *along,
                const struct curve *curves);

/* Adds a row for the time of `record` to an array of curves, which may move. The texts are as in
 * struct curve, and are not copied. */
void chart_add_row(struct curve **rows, const struct record *record, const char *name,
                   const char *heading);

#endif
