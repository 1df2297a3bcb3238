/* Prints the reports of ./sudoku grade on standard output, for one program or for a class. */
#ifndef GRADER_REPORT_H
#define GRADER_REPORT_H

#include "grader/grading.h"
#include "support/table.h"

enum report_format { REPORT_TEXT, REPORT_LINE, REPORT_JSON, REPORT_GRADESCOPE, REPORT_CSV };

/* The names that --format takes, ended by NULL. */
extern const char *const report_names[];

/* To start a report, set `format` and `total`, and leave the rest zero. */
struct grade_report {
    enum report_format format;
    int total;                   /* how many programs will be graded */
    int added, passed, unmarked; /* how many have been, and how many passed or got no mark */
    struct table table;          /* the rows of a class, which the text format prints at the end */
    GList *notes;                /* what it prints below those rows */
};

/* Assesses a grading, and prints it or keeps its row. The report keeps no pointer into it. */
void grade_report_add(struct grade_report *report, const struct grading *grading);

/* Prints and frees the rows and notes that were kept. */
void grade_report_end(struct grade_report *report);

#endif
