/* The columns of the summary that hold a number, for writing and for reading. */
#ifndef HARNESS_COLUMNS_H
#define HARNESS_COLUMNS_H

#include "harness/results/results.h"

enum { MOST_SUMMARY_FIGURES = 48 };

struct summary_figure {
    const char *column;
    double *value;
};

/* Lists where each lies in `summary`, with the metrics of `workload`, and returns how many. */
int summary_figures(struct summary *summary, const struct workload *workload,
                    struct summary_figure figures[MOST_SUMMARY_FIGURES]);

#endif
