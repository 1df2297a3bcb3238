/* Turns curves of measurements into figures of lines, rows or stacked bars.
 *
 * To use a chart, set its `figure` and `along`, add the series, and call chart_draw. */
#ifndef HARNESS_CHART_H
#define HARNESS_CHART_H

#include "harness/analyse/curve.h"
#include "harness/plot/gnuplot.h"

/* One curve of a chart. It is drawn as a line, or else as one row for each of its points. */
struct series {
    struct curve curve;
    char *name;    /* the label of its line, of its group of rows, or of its only row */
    char *heading; /* NULL, or a title that is shown once above consecutive rows that share it */
};

struct chart {
    struct figure figure;
    /* The axis along which each curve's points lie. It is NULL if each curve is a single case. */
    const struct axis *along;
    int count;
    struct series *series;
};

/* Adds a copy of `curve`, whose records must outlive the chart. The chart will free `name`. */
void chart_add(struct chart *chart, const struct curve *curve, char *name);

/* Adds one row for the time of `record`, which must outlive the chart. The chart will free `name`
 * and `heading`. */
void chart_add_row(struct chart *chart, const struct record *record, char *name, char *heading);

/* Draws the chart, and frees its series. If they are too many for one figure, it draws NAME, NAME-2
 * and so on. If they have too little to show, it draws nothing. A failure is reported, and stored
 * in `plotter->status`. */
void chart_draw(struct plotter *plotter, struct chart *chart);

#endif
