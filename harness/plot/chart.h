/* Curves drawn as a figure, or as several if they are too many for one. */
#ifndef HARNESS_CHART_H
#define HARNESS_CHART_H

#include "harness/analyse/curve.h"
#include "harness/plot/gnuplot.h"

struct chart {
    struct figure figure;
    const struct axis *along; /* may be NULL for rows, or for the spread of runs */
    int count;
    struct series {
        const struct curve *curve;
        char *name;  /* of a line; or of a group of rows, if there is an axis; or else of a row */
        char *group; /* optional, with no axis: a heading above this row and those after it */
    } * series;
};

/* Takes `name`, and `group`, which may be NULL. The curve must outlive the chart. */
void chart_add(struct chart *chart, const struct curve *curve, char *name, char *group);

/* Draws NAME, then NAME-2 and so on, and frees the series. With too little to show it draws none.
 */
void chart_draw(struct plotter *plotter, struct chart *chart);

#endif
